# A cloud that takes its time and has limits, a pool that grows from nothing, and a
# database with disks behind an Ingress.
#   backlot up -f cloud.yaml
apiVersion: backlot.test/v1alpha1
kind: FakeCloud
metadata:
  name: strict
spec:
  region: south-1
  dualStack: true
  instanceTypes:
  - name: large
    capacity: {cpu: "8", memory: 64Gi}
    maxDisks: 16
  instances:
    bootTime: 2s
    topology:
    - {label: example.com/block, instances: 16}
    - {label: example.com/rack, instances: 4}
  loadBalancers:
    provisionTime: 2s
    hostnames: true
  quotas: {instances: 20, addresses: 5, disks: 10}
  capacity:
  - {zone: south-1c, instances: 0}
  latency:
  - {methods: [CreateVolume, AttachVolume], delay: 500ms, jitter: 500ms}
---
apiVersion: backlot.test/v1alpha1
kind: FakeNodePool
metadata:
  name: elastic
spec:
  cloud: strict
  replicas: 0
  autoscaling: {maxReplicas: 10, scaleDownAfter: 30s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
      - name: db
        image: postgres:18
        resources:
          requests: {cpu: "6"}
        volumeMounts:
        - {name: data, mountPath: /var/lib/postgresql}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 10Gi}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: console
spec:
  ingressClassName: backlot
  defaultBackend:
    service: {name: console, port: {number: 80}}
