apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-inbound
  namespace: badges
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: badge-issuer-in
  namespace: badges
spec:
  podSelector:
    matchExpressions:
      - { key: app, operator: In, values: [badge-issuer] }
  ingress:
    - from:
        - namespaceSelector: {}
      ports:
        - protocol: TCP
          port: 8080
        - port: admin
---
apiVersion: v1
kind: Service
metadata:
  name: badge-issuer
  namespace: badges
spec:
  selector: { app: badge-issuer }
  ports:
    - { name: http, port: 80, targetPort: http }
    - { name: admin, port: 9990, targetPort: admin }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: badge-issuer
  namespace: badges
spec:
  selector:
    matchLabels: { app: badge-issuer }
  template:
    metadata:
      labels: { app: badge-issuer }
    spec:
      containers:
        - name: issuer
          image: registry.example.com/badge-issuer:13
          ports:
            - { name: http, containerPort: 8080 }
            - { name: admin, containerPort: 9990 }
