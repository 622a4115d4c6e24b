# A Website gets a new image while the registry is down. Its old pods go on
# serving, and it must not say that the new spec is Ready.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: rollout
spec:
  speed: 30
  steps:
  - name: create a site
    apply:
    - apiVersion: web.example.com/v1
      kind: Website
      metadata: {name: shop}
      spec: {image: "nginx:1.29", replicas: 2}
  - name: it serves
    expect:
      resource: &site {apiVersion: web.example.com/v1, kind: Website, name: shop}
      condition: Ready
  - name: the registry is down
    fault:
      pod: {action: PullError, namespace: default}
  - name: change the image
    patch:
      resource: *site
      with: {spec: {image: "nginx:1.30"}}
  - name: a new pod is stuck
    expect:
      resource:
        apiVersion: v1
        kind: Pod
        where: object.status.containerStatuses.exists(c, c.state.waiting.reason in ["ErrImagePull", "ImagePullBackOff"])
      count: {min: 1}
  - name: the site says so
    expect: {resource: *site, condition: Ready=False}
  - name: the registry is back
    endFault: the registry is down
  - name: the new image serves
    expect: {resource: *site, condition: Ready}
  always:
  - name: the new spec is not Ready while its image cannot be pulled
    after: the registry is down
    until: the site says so
    resource: *site
    cel: object.status.conditions.all(c, c.observedGeneration == 1 || c.status == "False")
