apiVersion: v1
kind: ServiceAccount
metadata:
  name: backlot-manager
  namespace: backlot-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: backlot-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: backlot-manager
subjects:
- kind: ServiceAccount
  name: backlot-manager
  namespace: backlot-system
