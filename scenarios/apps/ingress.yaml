apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ${name}
  labels:
    team: ${team}
spec:
  ingressClassName: ${ingressClass}
  rules:
    - http:
        paths:
          - path: ${path}
            pathType: Prefix
            backend:
              service:
                name: ${name}
                port:
                  number: ${servicePort}
