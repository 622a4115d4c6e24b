apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: website-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: website-manager}
subjects:
- {kind: ServiceAccount, namespace: website-system, name: manager}
