# A member has room for 2 of its 5 replicas. The other 3 move, and the total never changes.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: descheduling
spec:
  speed: 120
  always:
  - name: no replica is lost
    after: the edge is full
    resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBinding, name: checkout}
    cel: object.status.replicas + object.status.unplacedReplicas == 10
  steps:
  - name: build the fleet
    apply:
    - {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, metadata: {name: edge}, spec: {capacity: {cpu: "2"}}}
    - {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, metadata: {name: core}, spec: {capacity: {cpu: "12"}}}
    - {apiVersion: backlot.test/v1alpha1, kind: FakeCluster, metadata: {name: edge}, spec: {nodePools: [edge]}}
    - {apiVersion: backlot.test/v1alpha1, kind: FakeCluster, metadata: {name: core}, spec: {nodePools: [core]}}
  - name: members are ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeCluster, where: "object.metadata.name in ['edge', 'core']"}
      condition: Ready
      count: {min: 2}
  - name: bind the replicas
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeBinding
      metadata: {name: checkout}
      spec:
        replicaResources: {cpu: "1"}
        clusters:
        - {name: edge, replicas: 5}
        - {name: core, replicas: 5}
  - name: the edge is full
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBinding, name: checkout}
      cel: object.status.clusters[0].unschedulableReplicas == 3
  - name: turn descheduling on
    patch:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBinding, name: checkout}
      with: {spec: {descheduling: {interval: 10s, unschedulableThreshold: 30s, reschedule: true}}}
  - name: the core has taken them
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBinding, name: checkout}
      condition: Ready
      cel: object.status.clusters.map(c, c.readyReplicas) == [2, 8]
