# What both deployments share. It meets the `restricted` Pod Security Standard.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: bearingwatch
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9750"
    spec:
      automountServiceAccountToken: false
      # A Service's variables would begin with BEARINGWATCH_, and be refused as unknown settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bearingwatch
          image: bearingwatch:0.1.0
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          ports:
            - {name: metrics, containerPort: 9750}
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 10
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            timeoutSeconds: 5
          # Whole folders: a file mounted by subPath never shows an edit.
          volumeMounts:
            - {name: settings, mountPath: /site, readOnly: true}
            - {name: register, mountPath: /register, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: register
          configMap: {name: bearingwatch-register}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
