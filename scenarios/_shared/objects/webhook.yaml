apiVersion: v1
kind: Service
metadata:
  name: ${checker}
spec:
  selector:
    app: ${checker}
  ports:
    - port: 443
      targetPort: 8443
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ${checker}
  labels:
    team: security
webhooks:
  - name: pods.${checker}.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 2
    clientConfig:
      service:
        namespace: ${namespace}
        name: ${checker}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: ${namespace}
    # The code that reads this file sets the selector.
    objectSelector: {}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
