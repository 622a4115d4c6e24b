# Half of all writes to Deployments and ReplicaSets end in a conflict, while the
# app is scaled up and down. It gets there each time, and never overshoots.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: conflict-storm
spec:
  seed: 1
  steps:
  - name: deploy the app
    apply:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: api}
      spec:
        replicas: 2
        selector: {matchLabels: {app: api}}
        template:
          metadata: {labels: {app: api}}
          spec:
            containers:
            - {name: api, image: "nginx:1.29"}
  - name: the storm
    fault:
      api:
        action: Error
        code: 409
        verbs: [update, patch]
        resources: [deployments.apps/*, replicasets.apps/*]
        namespace: default
        percent: 50
  - repeat:
      times: 3
      steps:
      - name: scale up
        scale:
          resource: &api {apiVersion: apps/v1, kind: Deployment, name: api}
          replicas: 8
      - name: eight are ready
        expect: {resource: *api, cel: object.status.readyReplicas == 8}
      - name: scale down
        scale: {resource: *api, replicas: 2}
      - name: two are left
        expect: {resource: *api, cel: object.status.replicas == 2}
  always:
  - name: never more than eight pods
    resource:
      apiVersion: v1
      kind: Pod
      selector: {matchLabels: {app: api}}
      where: "!has(object.metadata.deletionTimestamp)"
    count: {min: 0, max: 8}
