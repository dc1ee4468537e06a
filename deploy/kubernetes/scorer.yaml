apiVersion: apps/v1
kind: Deployment
metadata:
  name: bearingwatch-scorer
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: bearingwatch-scorer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bearingwatch-scorer}
    spec:
      containers:
        - name: bearingwatch
          args: [scorer, --config, /site/scorer.toml, --register, /register/plant.csv]
          env:
            - {name: BEARINGWATCH_SCORER__METRICS_HOST, value: 0.0.0.0}
            - {name: BEARINGWATCH_SCORER__METRICS_PORT, value: "9750"}
          resources:
            requests: {cpu: "1", memory: 256Mi}  # a scorer uses one core at most
            limits: {memory: 1Gi}
      volumes:
        - name: settings
          secret: {secretName: bearingwatch-scorer, defaultMode: 0440}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: bearingwatch-scorer
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: bearingwatch-scorer}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}  # leaves room to drain a backlog
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bearingwatch-scorer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: bearingwatch-scorer}
