apiVersion: v1
kind: ReplicationController
metadata:
  name: fallback-page
spec:
  replicas: 2
  # no selector: it defaults to the template labels
  template:
    metadata:
      labels:
        name: fallback-page
    spec:
      containers:
        - name: page
          image: registry.example.com/fallback-page:1.4
          ports:
            - containerPort: 8080
          livenessProbe:
            httpGet: { path: /healthz, port: 8080 }
---
apiVersion: v1
kind: Service
metadata:
  name: fallback-page
  namespace: default
spec:
  selector:
    name: fallback-page
  ports:
    - port: 80
      targetPort: 80
---
