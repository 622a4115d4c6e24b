# Two teams submit 60 jobs to 16 CPUs. The figures show what priority buys.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: batch-queue
spec:
  seed: 7
  speed: 120
  scheduling: {groupBy: team}
  steps:
  - name: build the cluster
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeNodePool
      metadata: {name: batch}
      spec: {replicas: 2}
    - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: serving}, value: 1000}
  - name: nodes are ready
    expect:
      resource: {apiVersion: backlot.test/v1alpha1, kind: FakeNodePool, name: batch}
      condition: Ready
  - name: research fills the queue
    generate:
      count: 54
      arrival: {exponential: {mean: 1s}}
      runTime: {logNormal: {median: 40s, p95: 90s}}
      size: {uniform: {min: 1, max: 3}}
      template:
        apiVersion: v1
        kind: Pod
        metadata: {name: research, labels: {team: research}}
        spec:
          restartPolicy: Never
          nodeSelector: {backlot.test/pool: batch}
          containers:
          - name: main
            image: example/job:1
            resources: {requests: {cpu: "{{size}}"}}
  - name: serving replays its trace
    generate:
      trace:
        csv: |
          arrival,runTime,cpu
          0,30,4
          5,30,2
          10,20,2
          40,30,4
          45,1m,1
          50,10,2
      template:
        apiVersion: v1
        kind: Pod
        metadata: {name: serving, labels: {team: serving}}
        spec:
          restartPolicy: Never
          priorityClassName: serving
          nodeSelector: {backlot.test/pool: batch}
          containers:
          - name: main
            image: example/job:1
            resources: {requests: {cpu: "{{cpu}}"}}
  - name: all have ended
    expect:
      cel: scheduling.finished == 60
      within: 15m
  - name: serving pushed research aside
    expect:
      cel: scheduling.groups['research'].preemptions > 0 && scheduling.groups['serving'].preemptions == 0
      within: 0s
