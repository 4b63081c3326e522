/** A kind of network policy that a network plug-in enforces beside Kubernetes' own. */
export interface PluginKind {
  /** Tells it from the kinds of the same name in other groups. */
  title: string;
  name: string;
  /** The first of these API groups that the cluster has holds it. */
  groups: readonly string[];
  plural: string;
  /** Asked for when the cluster will not say which versions it serves. */
  version: string;
}

function kindsOf(maker: string, groups: string[], version: string, ...names: string[]): PluginKind[] {
  return names.map((name) => {
    const plural = `${name.toLowerCase().replace(/y$/, 'ie')}s`;
    return { title: `${maker} ${name}`.trim(), name, groups, plural, version };
  });
}

export const PLUGIN_KINDS: readonly PluginKind[] = [
  // Where Calico has both groups, the second only shows the objects of the first again.
  ...kindsOf('Calico', ['crd.projectcalico.org', 'projectcalico.org'], 'v1', 'NetworkPolicy', 'GlobalNetworkPolicy'),
  ...kindsOf('', ['cilium.io'], 'v2', 'CiliumNetworkPolicy', 'CiliumClusterwideNetworkPolicy'),
  ...kindsOf('Antrea', ['crd.antrea.io'], 'v1beta1', 'NetworkPolicy', 'ClusterNetworkPolicy'),
  ...kindsOf('', ['policy.networking.k8s.io'], 'v1alpha1', 'AdminNetworkPolicy', 'BaselineAdminNetworkPolicy'),
  ...kindsOf('', ['policy.networking.k8s.io'], 'v1alpha2', 'ClusterNetworkPolicy'),
  ...kindsOf('EKS', ['networking.k8s.aws'], 'v1alpha1', 'ClusterNetworkPolicy', 'ApplicationNetworkPolicy'),
  ...kindsOf('GKE', ['networking.gke.io'], 'v1alpha1', 'FQDNNetworkPolicy'),
  ...kindsOf('OVN', ['k8s.ovn.org'], 'v1', 'EgressFirewall'),
  ...kindsOf('NSX', ['crd.nsx.vmware.com', 'nsx.vmware.com'], 'v1alpha1', 'SecurityPolicy'),
];
