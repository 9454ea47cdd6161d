apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: schemas
  namespace: shop
spec:
  replicas: 2
  serviceName: schemas
  selector:
    matchLabels:
      app: schemas
  template:
    metadata:
      labels:
        app: schemas
    spec:
      containers:
        - name: schemas
          image: registry.example.com/schemas:1.0
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: 100m
---
apiVersion: v1
kind: Service
metadata:
  name: schemas
  namespace: shop
  labels:
    app: schemas
spec:
  clusterIP: None
  selector:
    app: schemas
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: schemas
  namespace: shop
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: StatefulSet
    name: schemas
  minReplicas: 2
  maxReplicas: 4
