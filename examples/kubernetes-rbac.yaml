# All that driftwall needs in a cluster: lists, and nothing else. Apply it with `kubectl apply -f`.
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
  # The policies of network plug-ins. A group that the cluster lacks does no harm here.
  - apiGroups: [crd.projectcalico.org, projectcalico.org]
    resources: [networkpolicies, globalnetworkpolicies]
    verbs: [list]
  - apiGroups: [cilium.io]
    resources: [ciliumnetworkpolicies, ciliumclusterwidenetworkpolicies]
    verbs: [list]
  - apiGroups: [crd.antrea.io]
    resources: [networkpolicies, clusternetworkpolicies]
    verbs: [list]
  - apiGroups: [policy.networking.k8s.io]
    resources: [adminnetworkpolicies, baselineadminnetworkpolicies, clusternetworkpolicies]
    verbs: [list]
  - apiGroups: [networking.k8s.aws]
    resources: [clusternetworkpolicies, applicationnetworkpolicies]
    verbs: [list]
  - apiGroups: [networking.gke.io]
    resources: [fqdnnetworkpolicies]
    verbs: [list]
  - apiGroups: [k8s.ovn.org]
    resources: [egressfirewalls]
    verbs: [list]
  - apiGroups: [crd.nsx.vmware.com, nsx.vmware.com]
    resources: [securitypolicies]
    verbs: [list]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: driftwall
  namespace: kube-system
automountServiceAccountToken: false
---
# The cluster fills this with a token that lasts until the Secret is deleted. One from `kubectl create token` lasts an hour.
#   kubectl get secret driftwall-token --namespace kube-system --output 'go-template={{.data.token | base64decode}}'
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: driftwall-token
  namespace: kube-system
  annotations:
    kubernetes.io/service-account.name: driftwall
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
  # For the token above.
  - kind: ServiceAccount
    name: driftwall
    namespace: kube-system
  # For a client certificate with O=driftwall, or an EKS access entry with this group.
  - kind: Group
    apiGroup: rbac.authorization.k8s.io
    name: driftwall
