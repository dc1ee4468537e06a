# Scorers and the monitor, beside a broker and an InfluxDB that you run. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - scorer.yaml
  - monitor.yaml
  - network.yaml
patches:
  - path: hardening.yaml
    target:
      kind: Deployment
