apiVersion: "v1"
kind: "Service"
metadata:
  name: "meter-feed"
  namespace: "utilities"
spec:
  type: "ClusterIP"
  selector:
    app: "meter-feed"
    shard: "1"
  ports:
    - name: "feed"
      port: 70
      protocol: "TCP"
      targetPort: 7070
---
apiVersion: "v1"
kind: "Pod"
metadata:
  name: "meter-feed-1"
  namespace: "utilities"
  labels:
    app: "meter-feed"
    shard: "1"
spec:
  containers:
    - name: "feed"
      image: "registry.example.com/meter-feed:8"
      ports:
        - containerPort: 7070
