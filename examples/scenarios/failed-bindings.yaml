# Two of the scheduler's bindings fail. It tries again, and binds each pod once.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: failed-bindings
spec:
  steps:
  - name: bindings fail
    fault:
      api: {action: Error, verbs: [create], resources: [pods/binding], namespace: default, times: 2}
  - name: deploy the app
    apply:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: bound}
      spec:
        replicas: 4
        selector: {matchLabels: {app: bound}}
        template:
          metadata: {labels: {app: bound}}
          spec:
            containers:
            - {name: bound, image: "nginx:1.29"}
  - name: app is ready
    expect:
      resource: {apiVersion: apps/v1, kind: Deployment, name: bound}
      cel: object.status.readyReplicas == 4
  - name: each pod was bound once
    expect:
      calls: {resource: pods/binding, failed: false}
      count: {min: 4, max: 4}
