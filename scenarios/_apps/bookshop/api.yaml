apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels:
    app: api
    team: shop
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 100%
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
        team: shop
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsUser: 1000
        runAsGroup: 1000
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: api
          image: ${api}
          args: [serve]
          env:
            - name: APP_NAME
              value: api
            - name: PORT
              value: ${port:text}
            - name: PGHOST
              value: postgres
            - name: PGDATABASE
              value: bookshop
            - name: PGUSER
              value: bookshop
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: postgres-login
                  key: password
            - name: REDIS_URL
              value: redis://redis:6379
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
            requests:
              cpu: 20m
              memory: 32Mi
            limits:
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: api
  labels:
    app: api
    team: shop
spec:
  selector:
    app: api
  ports:
    - name: http
      port: 80
      targetPort: http
