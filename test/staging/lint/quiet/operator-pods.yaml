apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: main
  namespace: shop
spec:
  podMetadata:
    labels:
      app: prom
---
apiVersion: v1
kind: Service
metadata:
  name: prom
  namespace: shop
  labels:
    app: prom
spec:
  selector:
    app: prom
  ports:
    - name: http
      port: 9090
      targetPort: web
