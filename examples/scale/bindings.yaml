# 1,000 bindings of 5 replicas over 100 members. The 50 edges have room for about two thirds
# of their shares, and the rest move. The last two steps are the time that it all takes.
#
#   backlot run examples/scale/bindings.yaml --empty
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: bindings
spec:
  seed: 1
  timeout: 20m
  steps:
  - name: edge pools
    generate:
      count: 50
      template: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, metadata: {name: "edge{{index}}"}, spec: {replicas: 5}}
  - name: core pools
    generate:
      count: 50
      template: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, metadata: {name: "core{{index}}"}, spec: {replicas: 10}}
  - name: edge members
    generate:
      count: 50
      template: {apiVersion: backlot.test/v1alpha1, kind: FakeCluster, metadata: {name: "edge{{index}}"}, spec: {nodePools: ["edge{{index}}"]}}
  - name: core members
    generate:
      count: 50
      template: {apiVersion: backlot.test/v1alpha1, kind: FakeCluster, metadata: {name: "core{{index}}"}, spec: {nodePools: ["core{{index}}"]}}
  - name: members are ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeCluster}
      condition: Ready
      count: {min: 100}
      within: 5m
  - name: create the bindings
    generate:
      count: 1000
      values:
        edge: {uniform: {min: 0, max: 49}}
        core: {uniform: {min: 0, max: 49}}
      template:
        apiVersion: backlot.test/v1alpha1
        kind: FakeBinding
        metadata: {name: app}
        spec:
          replicaResources: {cpu: "1", memory: 1Gi}
          clusters:
          - {name: "edge{{edge}}", replicas: 3}
          - {name: "core{{core}}", replicas: 2}
          descheduling: {interval: 2s, unschedulableThreshold: 3s, reschedule: true}
  - name: every replica runs
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBinding}
      condition: Ready
      cel: object.status.readyReplicas == 5
      count: {min: 1000}
      within: 10m
