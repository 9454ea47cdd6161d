apiVersion: v1
kind: List
metadata: { resourceVersion: "" }
items:
  - apiVersion: v1
    kind: ReplicationController
    metadata:
      name: edge-cache
      labels:
        name: edge-cache
    spec:
      replicas: 2
      selector:
        app: edge-cache
      template:
        metadata:
          labels:
            app: edge-cache
        spec:
          containers:
            - name: cache
              image: registry.example.com/edge-cache:6
              ports:
                - containerPort: 6081
  - apiVersion: v1
    kind: Service
    metadata:
      name: edge-cache
      labels:
        name: edge-cache
    spec:
      type: NodePort
      selector:
        name: edge-cache
      ports:
        - port: 6081
