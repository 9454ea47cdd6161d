apiVersion: apps/v1
kind: Deployment
metadata:
  name: sso
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: sso
  template:
    metadata:
      labels:
        app: sso
    spec:
      containers:
        - name: sso
          image: registry.example.com/sso:1.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: sso
  namespace: shop
  labels:
    app: sso
spec:
  selector:
    app: sso
  ports:
    - name: http
      port: 80
      targetPort: http
    - name: http
      port: 8080
      targetPort: http
