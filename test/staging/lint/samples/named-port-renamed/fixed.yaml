---
# Source: login-portal/templates/pdb.yaml
---
# Source: login-portal/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: login-portal
  namespace: "identity"
  annotations:
spec:
  ports:
    - name: portal
      port: 80
      targetPort: http
    - name: metrics
      port: 9300
      targetPort: metrics
  selector:
    app.kubernetes.io/name: login-portal
    app.kubernetes.io/instance: "prod"
---
# Source: login-portal/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: login-portal
  namespace: identity
spec:
  selector:
    matchLabels: &pod
      app.kubernetes.io/name: login-portal
      app.kubernetes.io/instance: prod
  template:
    metadata:
      labels: *pod
    spec:
      containers:
        - name: portal
          image: "registry.example.com/login-portal:5.1"
          ports:
            - name: http
              containerPort: 9000
            - name: metrics
              containerPort: 9300
          readinessProbe:
            httpGet: { path: /ready, port: http }
