apiVersion: v1
kind: Namespace
metadata:
  name: backlot-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backlot-manager
  namespace: backlot-system
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: backlot}
  template:
    metadata:
      labels: {app.kubernetes.io/name: backlot}
    spec:
      serviceAccountName: backlot-manager
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: manager
        image: backlot-manager:devel
        args: [--leader-elect, "--health-probe-bind-address=:8081"]
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        livenessProbe:
          httpGet: {path: /healthz, port: 8081}
        readinessProbe:
          httpGet: {path: /readyz, port: 8081}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
