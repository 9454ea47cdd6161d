# The controller watches one namespace, so it needs no permissions outside that namespace.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: traefik
  labels:
    team: platform
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: traefik
  labels:
    team: platform
rules:
  - apiGroups: ["", discovery.k8s.io, networking.k8s.io]
    resources: [services, secrets, configmaps, endpointslices, ingresses]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: traefik
  labels:
    team: platform
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: traefik
subjects:
  - kind: ServiceAccount
    name: traefik
    namespace: ${namespace}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: traefik
  labels:
    app: traefik
    team: platform
spec:
  replicas: 1
  selector:
    matchLabels:
      app: traefik
  template:
    metadata:
      labels:
        app: traefik
        team: platform
    spec:
      serviceAccountName: traefik
      enableServiceLinks: false
      securityContext:
        runAsUser: 65532
      terminationGracePeriodSeconds: 2
      containers:
        - name: traefik
          image: ${image}
          args:
            - --entrypoints.web.address=:8000
            - --providers.kubernetesingress.namespaces=${namespace}
            - --providers.kubernetesingress.ingressclass=${ingressClass}
            - --providers.kubernetesingress.disableclusterscoperesources
            - --providers.providersthrottleduration=100ms
            - --global.checknewversion=false
            - --global.sendanonymoususage=false
            - --accesslog
            - --ping
          ports:
            - name: http
              containerPort: 8000
            - name: ping
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /ping
              port: 8080
            periodSeconds: 1
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
            limits:
              memory: 512Mi
