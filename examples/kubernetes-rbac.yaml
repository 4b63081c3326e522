# All that driftwall needs in a cluster: three lists. Apply it with `kubectl apply -f`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: driftwall-reader
rules:
  - apiGroups: [""]
    resources: [namespaces, services]
    verbs: [list]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: driftwall
  namespace: kube-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: driftwall-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: driftwall-reader
subjects:
  # For a token: kubectl create token driftwall --namespace kube-system
  - kind: ServiceAccount
    name: driftwall
    namespace: kube-system
  # For a client certificate with O=driftwall, or an EKS access entry with this group.
  - kind: Group
    apiGroup: rbac.authorization.k8s.io
    name: driftwall
