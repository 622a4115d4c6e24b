# A container manager fails to hand a pod its GPUs, once. The pod starts all the same,
# and one that cannot have its GPUs on one socket is refused.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: device-failure
spec:
  speed: 60
  steps:
  - name: build the cluster
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeNodePool
      metadata: {name: sockets}
      spec:
        replicas: 1
        numaNodes: 2
        devices: [{resource: example.com/gpu, count: 4}]
        kubelet: {topologyManagerPolicy: single-numa-node}
  - name: the node is ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, name: sockets}
      condition: Ready
  - name: injection fails once
    fault:
      kubelet:
        nodeSelector: {matchLabels: {backlot.test/pool: sockets}}
        methods: [GetResources]
        error: device is busy
        times: 1
  - name: ask for one GPU and for three
    generate:
      trace: {csv: "gpus\n1\n3"}
      template:
        apiVersion: v1
        kind: Pod
        metadata: {name: gpus}
        spec:
          nodeSelector: {backlot.test/pool: sockets}
          containers:
          - name: train
            image: example/train:1
            resources: {limits: {example.com/gpu: "{{gpus}}"}}
  - name: the small one runs
    expect:
      resource: {apiVersion: v1, kind: Pod, name: gpus-0}
      condition: Ready
  - name: the large one is refused
    expect:
      resource: {apiVersion: v1, kind: Pod, name: gpus-1}
      cel: object.status.reason == 'TopologyAffinityError'
