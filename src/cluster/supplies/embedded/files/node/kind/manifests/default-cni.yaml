# kind applies this file and needs an object in it. The pod network itself is set up by /etc/cni/net.d.
apiVersion: v1
kind: ConfigMap
metadata:
  name: pod-network
  namespace: kube-system
data:
  plugin: ptp
