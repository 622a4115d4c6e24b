# Each node is drained in turn, as an upgrade would, and a disruption budget keeps
# five of six replicas ready. Without the budget, the invariant fails.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: rolling-upgrade
spec:
  speed: 20
  steps:
  - name: deploy the app
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeNodePool
      metadata: {name: upgrade}
      spec: {replicas: 3}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shop}
      spec:
        replicas: 6
        selector: {matchLabels: {app: shop}}
        template:
          metadata: {labels: {app: shop}}
          spec:
            nodeSelector: {backlot.test/pool: upgrade}
            containers:
            - name: shop
              image: nginx:1.29
              readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 2, periodSeconds: 1}
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: shop}
      spec:
        maxUnavailable: 1
        selector: {matchLabels: {app: shop}}
  - name: nodes are ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, name: upgrade}
      condition: Ready
  - name: app is ready
    expect:
      resource: &shop {apiVersion: apps/v1, kind: Deployment, name: shop}
      cel: object.status.readyReplicas == 6
  - name: upgrade the nodes
    drain:
      selector: {matchLabels: {backlot.test/pool: upgrade}}
      uncordon: true
  - name: app is whole again
    expect:
      resource: *shop
      cel: object.status.readyReplicas == 6
  - name: every replica has moved
    expect:
      calls: {resource: pods/eviction, failed: false}
      count: {min: 6}
  always:
  - name: five replicas stay ready
    after: app is ready
    resource:
      apiVersion: v1
      kind: Pod
      selector: {matchLabels: {app: shop}}
      where: >-
        !has(object.metadata.deletionTimestamp) &&
        object.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
    count: {min: 5}
