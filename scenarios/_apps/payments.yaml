apiVersion: v1
kind: Service
metadata:
  name: payments-internal
  labels:
    app: payments
    team: payments
spec:
  selector:
    app: payments
  ports:
    - name: http
      port: 80
      targetPort: ${port}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: payments-cluster-only
  labels:
    team: security
  annotations:
    kubernetes.io/change-cause: "SEC-2291: restrict who may reach payments (rolled out this morning)"
spec:
  podSelector:
    matchLabels:
      app: payments
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
