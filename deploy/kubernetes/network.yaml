# Metrics have no login, so only a namespace named `monitoring` may read them. The console guards
# itself: it stays on loopback unless it has TLS and a password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bearingwatch
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: bearingwatch}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: metrics
    - ports:
        - port: console
