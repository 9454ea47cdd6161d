apiVersion: apps/v1
kind: Deployment
metadata:
  name: wiki
spec:
  selector:
    matchLabels: { app: wiki }
  template:
    metadata:
      labels: { app: wiki }
    spec:
      containers:
        - name: fpm
          image: registry.example.com/wiki:28-fpm
          ports:
            - { name: fastcgi, containerPort: 9000 }
          startupProbe:
            tcpSocket:
              port: fastcgi
            failureThreshold: 30
        - name: front
          image: registry.example.com/wiki-front:28
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            httpGet:
              path: /status
              port: http
              httpHeaders:
                - { name: Host, value: "wiki.example.com" }
---
apiVersion: v1
kind: Service
metadata:
  name: wiki
spec:
  selector: { app: wiki }
  ports:
    - { port: 80, targetPort: http }
