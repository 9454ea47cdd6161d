# These objects limit a team to its own namespace.
# The team's ServiceAccount is in the system namespace, so a reset does not delete it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: player
rules:
  - apiGroups: [""]
    resources:
      - pods
      - pods/log
      - pods/exec
      - pods/attach
      - pods/portforward
      - pods/proxy
      - pods/ephemeralcontainers
      - services
      - configmaps
      - secrets
      - serviceaccounts
      - limitranges
      - replicationcontrollers
      - replicationcontrollers/scale
    verbs: &all [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [apps]
    resources: [deployments, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale]
    verbs: *all
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: *all
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: *all
  # This is safe, because the API server does not let users grant permissions that they do not have.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: *all
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
  # These are read-only. For example, a user who can write endpoints can send traffic into any namespace.
  - apiGroups: ["", apps, autoscaling, discovery.k8s.io, events.k8s.io]
    resources:
      - endpoints
      - endpointslices
      - events
      - resourcequotas
      - persistentvolumeclaims
      - daemonsets
      - controllerrevisions
      - horizontalpodautoscalers
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: player
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: player
subjects:
  - kind: ServiceAccount
    name: ${account}
    namespace: ${systemNamespace}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: objects
spec:
  hard:
    pods: "40"
    services: "20"
    services.nodeports: "0"
    services.loadbalancers: "0"
    persistentvolumeclaims: "0"
    configmaps: "30"
    secrets: "30"
    count/deployments.apps: "30"
    count/jobs.batch: "30"
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute-share
spec:
  hard:
    limits.memory: 6Gi
    requests.cpu: "1"
    limits.ephemeral-storage: 20Gi
---
apiVersion: v1
kind: LimitRange
metadata:
  name: compute-share
spec:
  limits:
    - type: Container
      default:
        memory: 128Mi
        cpu: "1"
        ephemeral-storage: 500Mi
      defaultRequest:
        cpu: 10m
        ephemeral-storage: 10Mi
