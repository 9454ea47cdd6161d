apiVersion: v1
kind: PersistentVolume
metadata:
  name: guestbook
  labels:
    team: guestbook
spec:
  storageClassName: ""
  capacity:
    storage: 1Gi
  accessModes: [ReadWriteOnce]
  claimRef:
    namespace: ${namespace}
    name: guestbook
  hostPath:
    path: ${path}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: guestbook
  labels:
    team: guestbook
spec:
  storageClassName: ""
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: guestbook
  labels:
    app: guestbook
    team: guestbook
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: guestbook
  template:
    metadata:
      labels:
        app: guestbook
        team: guestbook
    spec:
      securityContext:
        runAsUser: ${uid}
        runAsGroup: ${uid}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 5
      containers:
        - name: guestbook
          image: ${image}
          args: [page]
          env:
            - name: APP_NAME
              value: guestbook
            - name: BUILD
              value: ${build}
          ports:
            - name: http
              containerPort: ${port}
          resources:
            requests:
              cpu: 10m
              memory: 128Mi
            limits:
              memory: 256Mi
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: guestbook
---
apiVersion: v1
kind: Service
metadata:
  name: guestbook
  labels:
    app: guestbook
    team: guestbook
spec:
  type: NodePort
  selector:
    app: guestbook
  ports:
    - name: http
      port: 80
      targetPort: ${port}
      nodePort: ${nodePort}
