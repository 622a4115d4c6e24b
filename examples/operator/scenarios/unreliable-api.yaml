# The operator's watches lag, the replies to its creates are lost, and its status
# writes conflict. It makes each child once, gets there, and then stops writing.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: unreliable-api
spec:
  speed: 10
  steps:
  - name: its cache is stale
    fault:
      api:
        action: LagWatch
        delay: 200ms
        resources: [deployments.apps, services]
        # The operator, as an admin and under its own account.
        users: ["backlot:under-test", "system:serviceaccount:website-system:manager"]
  - name: replies are lost
    fault:
      api: {action: LoseReply, verbs: [create], resources: [deployments.apps, services], namespace: default}
  - name: status writes conflict
    fault:
      api: {action: Error, code: 409, resources: [websites.web.example.com/status], times: 3}
  - name: create a site
    apply:
    - apiVersion: web.example.com/v1
      kind: Website
      metadata: {name: blog}
      spec: {image: "nginx:1.29", replicas: 2}
  - name: it serves
    expect:
      resource: &site {apiVersion: web.example.com/v1, kind: Website, name: blog}
      condition: Ready
  - name: the cloud was asked for its balancer
    expect:
      calls: {layer: cloud, method: EnsureLoadBalancer, name: blog}
      count: {min: 1}
  - name: it stops writing
    expect:
      calls: {resource: websites.web.example.com/status, since: it stops writing}
      absent: true
      holdFor: 500ms
  - name: delete the site
    delete: {resource: *site}
  - name: its balancer goes
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBalancer}
      absent: true
  always:
  - name: never a second Deployment
    resource: {apiVersion: apps/v1, kind: Deployment}
    count: {min: 0, max: 1}
  - name: never a second balancer
    resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBalancer}
    count: {min: 0, max: 1}
