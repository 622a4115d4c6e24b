# The operator is killed between its two creates, and the spec changes while it is
# down. Only `backlot run` can run this one, since it must own the operator's process.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: crash
spec:
  speed: 30
  steps:
  - name: no Service can be created
    fault:
      api: {action: Error, verbs: [create], resources: [services], namespace: default}
  - name: create a site
    apply:
    - apiVersion: web.example.com/v1
      kind: Website
      metadata: {name: wiki}
      spec: {image: "nginx:1.29"}
  - name: the operator is halfway
    expect:
      calls: {fault: no Service can be created}
      count: {min: 1}
  - kill: main
  - endFault: no Service can be created
  - name: ask for three pods
    patch:
      resource: &site {apiVersion: web.example.com/v1, kind: Website, name: wiki}
      with: {spec: {replicas: 3}}
  - restart: main
  - name: it serves
    expect: {resource: *site, condition: Ready, cel: object.status.address != ""}
  - name: three pods are available
    expect:
      resource: {apiVersion: apps/v1, kind: Deployment, name: wiki}
      cel: object.status.availableReplicas == 3
  - name: the Deployment was created once
    expect:
      calls: {method: create, resource: deployments.apps, failed: false}
      count: {min: 1, max: 1}
