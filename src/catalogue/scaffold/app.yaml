# The healthy app. Put your own manifests here.
# ${name} is replaced with a value that scenario.ts passes in.
apiVersion: v1
kind: ConfigMap
metadata:
  name: orders
  labels:
    team: orders
data:
  APP_NAME: orders
  PORT: ${port:text}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  labels:
    team: orders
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
      securityContext:
        runAsUser: 1000
      containers:
        - name: orders
          image: ${image}
          args: [service]
          envFrom:
            - configMapRef:
                name: orders
          ports:
            - name: http
              containerPort: ${port}
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            timeoutSeconds: 3
          resources:
            limits:
              memory: 128Mi
---
apiVersion: v1
kind: Service
metadata:
  name: orders
  labels:
    team: orders
spec:
  type: NodePort
  selector:
    app: orders
  ports:
    - name: http
      port: 80
      targetPort: http
      nodePort: ${nodePort}
