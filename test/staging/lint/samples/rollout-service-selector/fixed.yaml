apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: shop
  namespace: shop
spec:
  replicas: 2
  strategy:
    blueGreen:
      activeService: shop-active
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      containers:
        - name: shop
          image: registry.example.com/shop:1.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: shop-active
  namespace: shop
  labels:
    app: shop-active
spec:
  selector:
    app: shop
  ports:
    - name: http
      port: 80
      targetPort: http
