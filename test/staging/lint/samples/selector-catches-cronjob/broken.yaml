apiVersion: apps/v1
kind: Deployment
metadata:
  name: recipes
  namespace: kitchen
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: recipes
      app.kubernetes.io/component: web
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recipes
        app.kubernetes.io/component: web
    spec:
      containers:
        - name: web
          image: registry.example.com/recipes:12
          ports:
            - { name: http, containerPort: 8080 }
          readinessProbe:
            tcpSocket: { port: http }
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: recipes-reindex
  namespace: kitchen
spec:
  schedule: "*/15 * * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app.kubernetes.io/name: recipes
        spec:
          restartPolicy: OnFailure
          containers:
            - name: reindex
              image: registry.example.com/recipes:12
              args: [reindex, --all]
---
apiVersion: v1
kind: Service
metadata:
  name: recipes
  namespace: kitchen
spec:
  selector:
    app.kubernetes.io/name: recipes
  ports:
    - { name: http, port: 80, targetPort: 8080 }
