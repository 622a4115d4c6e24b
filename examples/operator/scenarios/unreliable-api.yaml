# The operator's watches lag, the replies to its creates are lost, and its status
# writes conflict. It makes no child twice, gets there, and then stops writing.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: unreliable-api
spec:
  speed: 30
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
  - name: the status is written only when it changes
    expect:
      # The pods and the address arrive in either order, which makes at most three states.
      calls: {resource: websites.web.example.com/status, name: blog, failed: false}
      count: {min: 1, max: 3}
      holdFor: 500ms
  - name: delete the site
    delete: {resource: *site}
  - name: its balancer goes
    expect:
      resource: &balancers
        apiVersion: backlot.test/v1alpha1
        kind: FakeBalancer
        where: &blog object.metadata.name.startsWith("blog")
      absent: true
  always:
  - name: never a second Deployment
    resource: {apiVersion: apps/v1, kind: Deployment, where: *blog}
    count: {min: 0, max: 1}
  - name: never a second balancer
    resource: *balancers
    count: {min: 0, max: 1}
