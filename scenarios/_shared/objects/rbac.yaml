apiVersion: v1
kind: ServiceAccount
metadata:
  name: ${name}
  labels:
    team: ${team}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}-settings
  labels:
    team: ${team}
data:
  currency: EUR
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: read-settings
  labels:
    team: ${team}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: read-settings
  labels:
    team: ${team}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: read-settings
subjects:
  - kind: ServiceAccount
    name: ${name}
    namespace: ${namespace}
