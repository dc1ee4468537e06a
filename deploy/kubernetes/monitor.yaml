apiVersion: apps/v1
kind: Deployment
metadata:
  name: bearingwatch-monitor
spec:
  # Never two: each would send every message.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: bearingwatch-monitor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bearingwatch-monitor}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: bearingwatch
          args: [monitor, --config, /site/monitor.toml, --register, /register/plant.csv]
          env:
            - {name: BEARINGWATCH_MONITOR__METRICS_HOST, value: 0.0.0.0}
            - {name: BEARINGWATCH_MONITOR__METRICS_PORT, value: "9750"}
            - {name: BEARINGWATCH_MONITOR__STATE_DIR, value: /state/monitor}
          ports:
            - {name: console, containerPort: 8750}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: state, mountPath: /state}
      volumes:
        - name: settings
          secret: {secretName: bearingwatch-monitor, defaultMode: 0440}
        - name: state
          persistentVolumeClaim: {claimName: bearingwatch-monitor}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: bearingwatch-monitor
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}  # twice monitor.evidence_max_bytes
---
apiVersion: v1
kind: Service
metadata:
  name: bearingwatch-console
spec:
  # While the database is away, the console is where people read so.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: bearingwatch-monitor}
  ports:
    - {name: https, port: 8750, targetPort: console}
