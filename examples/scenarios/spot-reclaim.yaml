# The cloud takes a spot machine back while a Job runs on it. The Job's failure
# policy does not count that against it, and it completes elsewhere.
apiVersion: backlot.test/v1alpha1
kind: Scenario
metadata:
  name: spot-reclaim
spec:
  seed: 1
  speed: 120
  steps:
  - name: build the cluster
    apply:
    - apiVersion: backlot.test/v1alpha1
      kind: FakeCloud
      metadata: {name: market}
    - apiVersion: backlot.test/v1alpha1
      kind: FakeNodePool
      metadata: {name: spot}
      spec: {cloud: market, replicas: 2, spot: true}
  - name: start the job
    apply:
    - apiVersion: batch/v1
      kind: Job
      metadata: {name: train}
      spec:
        completions: 2
        parallelism: 2
        backoffLimit: 0
        podFailurePolicy:
          rules:
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget}]
        template:
          metadata:
            annotations: {backlot.test/run-for: 6m}
          spec:
            restartPolicy: Never
            nodeSelector: {backlot.test/pool: spot}
            containers:
            - name: train
              image: example/train:1
              resources: {requests: {cpu: "6"}}
  - name: each machine runs a pod
    expect:
      resource: &job {apiVersion: batch/v1, kind: Job, name: train}
      cel: object.status.ready == 2
  - name: the cloud takes one back
    fault:
      node:
        action: Reclaim
        selector: {matchLabels: {backlot.test/pool: spot}}
        count: 1
  - name: the job completes
    expect:
      resource: *job
      condition: Complete
      within: 15m
  - name: one pod was made again
    expect:
      calls: {method: create, resource: pods, namespace: default, name: train-*}
      count: {min: 3, max: 3}
  always:
  - name: no failure counts against the job
    after: start the job
    resource: *job
    cel: object.status.failed == 0
