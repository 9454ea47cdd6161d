apiVersion: v1
kind: Namespace
metadata:
  name: registry
  labels:
    team: platform
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: registry
  namespace: registry
  labels:
    team: platform
data:
  config.yml: |
    version: 0.1
    log:
      level: warn
    storage:
      filesystem:
        rootdirectory: /var/lib/registry
    http:
      addr: :5000
      secret: one-replica-only
---
apiVersion: v1
kind: Service
metadata:
  name: registry
  namespace: registry
  labels:
    team: platform
spec:
  type: NodePort
  selector:
    app: registry
  ports:
    - port: 5000
      nodePort: ${nodePort}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: registry
  namespace: registry
  labels:
    team: platform
spec:
  selector:
    matchLabels:
      app: registry
  template:
    metadata:
      labels:
        app: registry
    spec:
      automountServiceAccountToken: false
      # The registry would read the variable REGISTRY_PORT as a setting.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsUser: 1000
      containers:
        - name: registry
          image: ${image}
          command: [registry, serve, /etc/registry/config.yml]
          resources:
            requests:
              cpu: 20m
          volumeMounts:
            - name: config
              mountPath: /etc/registry
            - name: images
              mountPath: /var/lib/registry
      volumes:
        - name: config
          configMap:
            name: registry
        - name: images
          hostPath:
            path: ${folder}
