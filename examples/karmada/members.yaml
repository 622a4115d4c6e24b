# Three members. For replicas of 2 CPUs, east and west have room for 5 each. The sum of
# crumbs's CPUs says that it has room for 10, and only its estimator knows that it has none.
apiVersion: backlot.test/v1alpha1
kind: FakeNodePool
metadata: {name: east}
spec:
  replicas: 5
  capacity: {cpu: "2"}
---
apiVersion: backlot.test/v1alpha1
kind: FakeCluster
metadata: {name: east}
spec:
  nodePools: [east]
---
apiVersion: backlot.test/v1alpha1
kind: FakeNodePool
metadata: {name: west}
spec:
  replicas: 5
  capacity: {cpu: "2"}
---
apiVersion: backlot.test/v1alpha1
kind: FakeCluster
metadata: {name: west}
spec:
  nodePools: [west]
---
apiVersion: backlot.test/v1alpha1
kind: FakeNodePool
metadata: {name: crumbs}
spec:
  replicas: 20
  capacity: {cpu: "1"}
---
apiVersion: backlot.test/v1alpha1
kind: FakeCluster
metadata: {name: crumbs}
spec:
  nodePools: [crumbs]
