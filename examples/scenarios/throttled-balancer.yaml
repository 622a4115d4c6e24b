# The cloud throttles the first three calls for a balancer. Kubernetes' service
# controller waits as it is told to, and the Service still gets one address.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: throttled-balancer
spec:
  speed: 60
  steps:
  - name: the cloud throttles
    fault:
      cloud: {methods: [EnsureLoadBalancer], retryAfter: 20s, times: 3}
  - name: ask for a balancer
    apply:
    - apiVersion: v1
      kind: Service
      metadata: {name: front}
      spec:
        type: LoadBalancer
        selector: {app: front}
        ports: [{port: 80}]
  - name: it gets an address
    expect:
      resource: {apiVersion: v1, kind: Service, name: front}
      cel: object.status.loadBalancer.ingress.size() == 1
      within: 2m
  - name: three calls were throttled
    expect:
      calls: {layer: cloud, method: EnsureLoadBalancer, fault: the cloud throttles}
      count: {min: 3, max: 3}
  - name: delete the service
    delete:
      resource: {apiVersion: v1, kind: Service, name: front}
  - name: no balancer is left
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeBalancer}
      absent: true
