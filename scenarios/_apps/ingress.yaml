apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ${name}
  labels:
    team: ${team}
  annotations:
    # The class is an annotation, because a controller that is limited to one namespace cannot read IngressClasses.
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
