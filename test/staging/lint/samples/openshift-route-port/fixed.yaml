apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
    spec:
      containers:
        - name: agent
          image: registry.example.com/agent:1.0
          ports:
            - name: http
              containerPort: 8000
---
apiVersion: v1
kind: Service
metadata:
  name: agent
  namespace: shop
  labels:
    app: agent
spec:
  selector:
    app: agent
  ports:
    - name: http
      port: 8080
      targetPort: 8000
---
apiVersion: route.openshift.io/v1
kind: Route
metadata:
  name: agent
  namespace: shop
spec:
  to:
    kind: Service
    name: agent
  port:
    targetPort: http
