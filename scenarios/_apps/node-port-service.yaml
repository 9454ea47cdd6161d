apiVersion: v1
kind: Service
metadata:
  name: ${name}
  labels:
    app: ${name}
    team: ${team}
spec:
  type: NodePort
  selector:
    app: ${name}
  ports:
    - name: http
      port: 80
      targetPort: http
      nodePort: ${nodePort}
