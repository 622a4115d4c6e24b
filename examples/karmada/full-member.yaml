# A member shrinks, and Karmada moves the replicas that no longer fit to one that has room.
# It needs Karmada's CRDs, scheduler and descheduler; `make interop` runs it with them.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: full-member
spec:
  # The descheduler's threshold of 5 minutes takes 3 seconds.
  speed: 100
  always:
  - name: nothing goes to crumbs
    resource:
      apiVersion: work.karmada.io/v1alpha2
      kind: ResourceBinding
      where: object.spec.?clusters.orValue([]).exists(c, c.name == 'crumbs')
    absent: true
  steps:
  - name: Karmada knows the members
    expect:
      resource:
        apiVersion: cluster.karmada.io/v1alpha1
        kind: Cluster
        where: object.?status.nodeSummary.readyNum.orValue(0) > 0
      cel: objects.map(c, c.status.nodeSummary.readyNum).sum() == 30
  - name: ask for 10 replicas
    apply:
    - apiVersion: work.karmada.io/v1alpha2
      kind: ResourceBinding
      metadata:
        name: shop
        labels: {binding.karmada.io/managed-by: example}
      spec:
        resource: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: shop}
        replicas: 10
        replicaRequirements:
          resourceRequest: {cpu: "2"}
        placement:
          replicaScheduling:
            replicaSchedulingType: Divided
            replicaDivisionPreference: Weighted
            weightPreference: {dynamicWeight: AvailableReplicas}
  - name: east and west run 5 each
    expect:
      resource: &shop {apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, name: shop}
      cel: "object.status.aggregatedStatus.transformMapEntry(_, s, {s.clusterName: s.status.readyReplicas}) == {'east': 5, 'west': 5}"
  - name: the scheduler asked about crumbs
    expect:
      calls: {layer: estimator, method: MaxAvailableReplicas, resource: crumbs, name: shop, failed: false}
      count: {min: 1}

  - name: west grows
    scale:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, name: west}
      replicas: 10
  - name: the estimator fails
    fault:
      estimator: {methods: [GetUnschedulableReplicas], error: no estimate today}
  - name: east shrinks
    scale:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, name: east}
      replicas: 2
  - name: 3 replicas find no Node in east
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBinding, name: shop}
      cel: object.status.clusters.exists(c, c.name == 'east' && c.unschedulableReplicas == 3)
  - name: with no estimate nothing moves
    expect:
      resource: *shop
      cel: "object.spec.clusters.transformMapEntry(_, c, {c.name: c.replicas}) == {'east': 5, 'west': 5}"
      holdFor: 6s

  - name: the estimator is back
    endFault: the estimator fails
  - name: east runs 2 and west 8
    expect:
      resource: *shop
      cel: "object.status.aggregatedStatus.transformMapEntry(_, s, {s.clusterName: s.status.readyReplicas}) == {'east': 2, 'west': 8}"
  - name: the descheduler learnt of them from east's estimator
    expect:
      calls: {layer: estimator, method: GetUnschedulableReplicas, resource: east, name: shop, failed: false, since: the estimator is back}
      count: {min: 1}
  - name: it took away just those
    expect:
      resource:
        apiVersion: v1
        kind: Event
        where: object.reason == 'DescheduleBindingSucceed' && object.involvedObject.kind == 'ResourceBinding'
      cel: object.message.contains(' 3 replica(s) in cluster(east)')
  - name: the scheduler learnt of the room from west's estimator
    expect:
      calls: {layer: estimator, method: MaxAvailableReplicas, resource: west, name: shop, failed: false, since: the estimator is back}
      count: {min: 1}
