apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app: ${name}
    team: ${team}
spec:
  replicas: ${replicas}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 100%
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
        team: ${team}
    spec:
      securityContext:
        runAsUser: 1000
        runAsGroup: 1000
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      containers:
        - name: ${name}
          image: ${image}
          args: [service]
          env:
            - name: APP_NAME
              value: ${name}
            - name: PORT
              value: ${port:text}
          ports:
            - name: http
              containerPort: ${port}
          readinessProbe:
            httpGet:
              path: /healthz
              port: ${port}
            periodSeconds: 1
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              memory: 128Mi
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
  labels:
    app: ${name}
    team: ${team}
spec:
  selector:
    app: ${name}
  ports:
    - name: http
      port: ${servicePort}
      targetPort: ${targetPort}
