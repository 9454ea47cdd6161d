apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: series-db
  annotations:
    example.com/read-timeout: "600"
spec:
  ingressClassName: public
  rules:
    - host: series.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: series-db
                port:
                  number: 8186
---
apiVersion: v1
kind: Service
metadata:
  name: series-db
spec:
  selector: { app: series-db }
  ports:
    - { name: http, port: 80, targetPort: 8186 }
---
apiVersion: v1
kind: Service
metadata:
  name: series-db-peers
spec:
  clusterIP: None
  selector: { app: series-db }
  ports:
    - { name: http, port: 8186 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: series-db
spec:
  serviceName: series-db-peers
  selector:
    matchLabels: { app: series-db }
  template:
    metadata:
      labels: { app: series-db }
    spec:
      containers:
        - name: db
          image: registry.example.com/series-db:2.1
          ports:
            - { name: http, containerPort: 8186 }
