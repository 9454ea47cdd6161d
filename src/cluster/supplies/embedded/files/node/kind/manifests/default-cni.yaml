# kind applies this file. The program is in src/workload/network.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pod-network
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pod-network
rules:
  - apiGroups: ["", networking.k8s.io]
    resources: [nodes, pods, namespaces, networkpolicies]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pod-network
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pod-network
subjects:
  - kind: ServiceAccount
    name: pod-network
    namespace: kube-system
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pod-network
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: pod-network
  template:
    metadata:
      labels:
        k8s-app: pod-network
    spec:
      hostNetwork: true
      serviceAccountName: pod-network
      priorityClassName: system-node-critical
      tolerations:
        - operator: Exists
      containers:
        - name: pod-network
          image: localhost/pod-network:1
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          resources:
            requests:
              cpu: 100m
          securityContext:
            capabilities:
              add: [NET_ADMIN]
          volumeMounts:
            - name: cni
              mountPath: /etc/cni/net.d
      volumes:
        - name: cni
          hostPath:
            path: /etc/cni/net.d
