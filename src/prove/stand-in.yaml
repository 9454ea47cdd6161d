# A pod that returns 200 for every request. `prove` uses it to show that the checks accept only the real app.
apiVersion: v1
kind: Pod
metadata:
  name: stand-in
  labels:
    app: stand-in
spec:
  terminationGracePeriodSeconds: 0
  securityContext:
    runAsUser: 1000
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: stand-in
      image: ${image}
      command:
        - /nodejs/bin/node
        - --eval
        - "require('http').createServer((_, out) => out.end('ok Visits: ' + Date.now())).listen(${port})"
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
      resources:
        limits:
          cpu: 500m
          memory: 128Mi
      readinessProbe:
        periodSeconds: 1
        tcpSocket:
          port: ${port}
