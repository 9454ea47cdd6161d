apiVersion: apps/v1
kind: Deployment
metadata:
  name: login
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: login
  template:
    metadata:
      labels:
        app: login
    spec:
      containers:
        - name: login
          image: registry.example.com/login:1.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: login
  namespace: shop
  labels:
    app: login
spec:
  selector:
    app: login
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
  namespace: shop
spec:
  gatewayClassName: example
  listeners:
    - name: web
      port: 80
      protocol: HTTP
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: login
  namespace: shop
spec:
  parentRefs:
    - name: edge
      sectionName: web
  hostnames:
    - login.example.com
  rules:
    - backendRefs:
        - name: login
          port: 80
