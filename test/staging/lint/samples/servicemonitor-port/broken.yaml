apiVersion: apps/v1
kind: Deployment
metadata:
  name: queue
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: queue
  template:
    metadata:
      labels:
        app: queue
    spec:
      containers:
        - name: queue
          image: registry.example.com/queue:1.0
          ports:
            - name: metrics
              containerPort: 9141
---
apiVersion: v1
kind: Service
metadata:
  name: queue
  namespace: shop
  labels:
    app: queue
spec:
  selector:
    app: queue
  ports:
    - name: tcp-metrics
      port: 9141
      targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: queue
  namespace: shop
spec:
  selector:
    matchLabels:
      app: queue
  endpoints:
    - port: metrics
