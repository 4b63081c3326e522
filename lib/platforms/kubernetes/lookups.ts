import type { Estate, Index } from '../../estate/estate.ts';
import type { LiveObject } from '../../estate/form.ts';
import { parseRequirement } from './selectors.ts';
import type { NamespaceForm } from './types/namespace.ts';
import type { Policy, PolicyForm } from './types/network-policy.ts';

// Types are named, not imported, because their own definitions depend on these look-ups.
const byNamespace: Index<PolicyForm> = { type: 'network-policy', keysOf: (policy) => [namespaceOf(policy)] };

const bySelectedKey: Index<PolicyForm> = {
  type: 'network-policy',
  keysOf: ({ form }) =>
    [...form.ingress, ...form.egress]
      .flatMap(({ peers }) => peers.flatMap((peer) => peer.namespace_selector ?? []))
      .map((requirement) => parseRequirement(requirement).key),
};

export function namespaceOf({ parent }: LiveObject): string {
  return parent?.key ?? '';
}

export function namespaceNamed(estate: Estate, key: string): LiveObject<NamespaceForm> | undefined {
  return estate.at({ type: 'namespace', key }) as LiveObject<NamespaceForm> | undefined;
}

export function policiesIn(estate: Estate, namespace: string): readonly Policy[] {
  return estate.find(byNamespace, namespace);
}

/** The policies whose peers depend on this label of a namespace. */
export function policiesSelectingOn(estate: Estate, labelKey: string): readonly Policy[] {
  return estate.find(bySelectedKey, labelKey);
}
