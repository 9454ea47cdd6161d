apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ${name}
  labels:
    team: ${team}
  annotations:
    # A controller that sees only its own namespace cannot read IngressClass objects.
    kubernetes.io/ingress.class: ${ingressClass}
spec:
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
