apiVersion: v1
kind: Secret
metadata:
  name: orders-db
  namespace: shop
stringData:
  database: orders
  username: orders
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: orders
  template:
    metadata:
      labels:
        app: orders
    spec:
      containers:
        - name: orders
          image: registry.example.com/orders:1.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: DB_NAME
              valueFrom:
                secretKeyRef:
                  name: orders-db
                  key: database
---
apiVersion: v1
kind: Service
metadata:
  name: orders
  namespace: shop
  labels:
    app: orders
spec:
  selector:
    app: orders
  ports:
    - name: http
      port: 80
      targetPort: http
