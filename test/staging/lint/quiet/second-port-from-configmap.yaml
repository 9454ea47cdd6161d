apiVersion: v1
kind: ConfigMap
metadata:
  name: core
  namespace: shop
data:
  METRIC_PORT: "8001"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: core
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: core
  template:
    metadata:
      labels:
        app: core
    spec:
      containers:
        - name: core
          image: registry.example.com/core:1.0
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - configMapRef:
                name: core
---
apiVersion: v1
kind: Service
metadata:
  name: core
  namespace: shop
  labels:
    app: core
spec:
  selector:
    app: core
  ports:
    - name: web
      port: 80
      targetPort: 8080
    - name: metrics
      port: 8001
