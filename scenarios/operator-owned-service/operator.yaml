apiVersion: v1
kind: ServiceAccount
metadata:
  name: ${name}-operator
  labels:
    team: data
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ${name}-operator
  labels:
    team: data
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ${name}-operator
  labels:
    team: data
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ${name}-operator
subjects:
  - kind: ServiceAccount
    name: ${name}-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}-operator
  labels:
    app: ${name}-operator
    team: data
spec:
  replicas: 1
  selector:
    matchLabels:
      app: ${name}-operator
  template:
    metadata:
      labels:
        app: ${name}-operator
        team: data
    spec:
      serviceAccountName: ${name}-operator
      securityContext:
        runAsUser: 1000
      containers:
        - name: operator
          image: ${image}
          args: [operator]
          env:
            - name: MANAGES
              value: ${service}
          resources:
            limits:
              memory: 128Mi
