# A gang reserves its room although one create fails, and its members take that room over.
# A second gang cannot fit, and gives back what it had.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: gang
spec:
  speed: 120
  steps:
  - name: build the cluster
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeNodePool
      metadata: {name: gang}
      spec: {replicas: 2}
  - name: nodes are ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, name: gang}
      condition: Ready
  - name: one create fails
    fault:
      api: {action: Error, verbs: [create], resources: [pods], names: [tg-workers-fits-2], times: 1}
  - name: submit a gang that fits
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeGang
      metadata: {name: fits}
      spec:
        taskGroups:
        - name: workers
          minMember: 4
          minResource: {cpu: "4"}
          nodeSelector: {backlot.test/pool: gang}
          members: {runFor: 10s}
  - name: it runs to its end
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeGang, name: fits}
      cel: object.status.phase == 'Completed' && object.status.members.succeeded == 4
  - name: submit a gang that does not
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeGang
      metadata: {name: too-large}
      spec:
        style: Hard
        timeout: 30s
        taskGroups:
        - name: workers
          minMember: 5
          minResource: {cpu: "4"}
          nodeSelector: {backlot.test/pool: gang}
  - name: it fails and holds nothing
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeGang, name: too-large}
      cel: object.status.phase == 'Failed' && object.status.placeholders == 0
  - name: remove the members, which outlive their gang
    delete:
      resource: {apiVersion: v1, kind: Pod, selector: {matchLabels: {backlot.test/gang: fits}}}
