apiVersion: admissionregistration.k8s.io/${api}
kind: MutatingAdmissionPolicy
metadata:
  name: resource-enforcer
  labels:
    team: platform
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{spec: Object.spec{containers: object.spec.containers.map(each, Object.spec.containers{
          name: each.name, resources: Object.spec.containers.resources{limits: {"memory": "${limit}"}}})}}
---
apiVersion: admissionregistration.k8s.io/${api}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: resource-enforcer-binding
  labels:
    team: platform
spec:
  policyName: resource-enforcer
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: ${namespace}
    # The code that reads this file sets the selector.
    objectSelector: {}
