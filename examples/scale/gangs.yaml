# 200 gangs of 8 workers reserve 12,800 of the 16,000 GPUs of 2,000 nodes in 50 racks.
# Each prefers to stay in one rack. In the result, the wait for a whole group is the
# time to reserve, and the binding rate follows it.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: gangs-at-scale
spec:
  # The cluster that `backlot run` starts goes as a whole.
  cleanup: OnDeletion
  scheduling:
    selector: {matchLabels: {backlot.test/placeholder: "true"}}
    groupBy: backlot.test/gang
  steps:
  - name: build the racks
    generate:
      count: 50
      template:
        apiVersion: backlot.test/v1alpha1
        kind: FakeNodePool
        metadata: {name: "rack-{{index}}", labels: {example.com/role: rack}}
        spec:
          replicas: 40
          capacity: {cpu: "96", memory: 1Ti}
          devices: [{resource: example.com/gpu, count: 8}]
          labels: {example.com/rack: "rack-{{index}}"}
  - name: nodes are ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, selector: {matchLabels: {example.com/role: rack}}}
      condition: Ready
      count: {min: 50}
      within: 10m
  - name: submit the gangs
    generate:
      count: 200
      template:
        apiVersion: backlot.test/v1alpha1
        kind: FakeGang
        metadata: {name: "train-{{index}}"}
        spec:
          style: Hard
          taskGroups:
          - name: workers
            minMember: 8
            minResource: {cpu: "64", memory: 512Gi, example.com/gpu: "8"}
            affinity:
              podAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  podAffinityTerm:
                    topologyKey: example.com/rack
                    labelSelector: {matchLabels: {backlot.test/gang: "train-{{index}}"}}
  - name: all have reserved
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeGang}
      condition: Reserved
      count: {min: 200}
      within: 10m
