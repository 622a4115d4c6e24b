apiVersion: v1
kind: Namespace
metadata:
  name: website-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: website-system
  name: manager
