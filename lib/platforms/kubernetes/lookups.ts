import { unique } from '../../collections.ts';
import { type Estate, indexOn } from '../../estate/estate.ts';
import type { LiveObject } from '../../estate/form.ts';
import { parseRequirement } from './selectors.ts';
import type { Labels } from './types/metadata.ts';
import { type NamespaceForm, namespace } from './types/namespace.ts';
import { networkPolicy, type Policy } from './types/network-policy.ts';
import { pluginPolicy } from './types/plugin-policy.ts';

const byNamespace = indexOn(networkPolicy, (policy) => [namespaceOf(policy)]);

/** One that spans the cluster is under ''. */
const byReach = indexOn(pluginPolicy, (policy) => [namespaceOf(policy)]);

const byPolicyType = indexOn(networkPolicy, (policy) =>
  policy.form.policy_types.map((type) => `${namespaceOf(policy)} ${type}`),
);

function namespaceRequirements({ form }: Policy): ReturnType<typeof parseRequirement>[] {
  return [...form.ingress, ...form.egress]
    .flatMap(({ peers }) => peers.flatMap((peer) => peer.namespace_selector ?? []))
    .map(parseRequirement);
}

/** The cluster's own policies select on labels that the cluster itself sets. */
const bySelectedKey = indexOn(networkPolicy, (policy) =>
  policy.builtIn ? [] : namespaceRequirements(policy).map(({ key }) => key),
);

/** Under `key=value` for each value that a policy names, and under `key` where it asks only whether there is one. */
const bySelectedLabel = indexOn(networkPolicy, (policy) =>
  namespaceRequirements(policy).flatMap(({ key, values }) =>
    values.length > 0 ? values.map((value) => `${key}=${value}`) : key,
  ),
);

export function namespaceOf({ parent }: LiveObject): string {
  return parent?.key ?? '';
}

export function namespaceNamed(estate: Estate, key: string): LiveObject<NamespaceForm> | undefined {
  return estate.get(namespace, key);
}

export function policiesIn(estate: Estate, name: string): readonly Policy[] {
  return estate.find(byNamespace, name);
}

/** Whether any policy of the namespace has a say in this direction. */
export function isGoverned(estate: Estate, name: string, type: 'Ingress' | 'Egress'): boolean {
  return estate.find(byPolicyType, `${name} ${type}`).length > 0;
}

/** The policies of network plug-ins that can select pods in these namespaces. */
export function pluginPoliciesOver(estate: Estate, names: readonly string[]): LiveObject[] {
  return unique([...names, '']).flatMap((name) => estate.find(byReach, name));
}

/** Whether any policy of a network plug-in can select pods in the namespace. */
export function hasPluginPolicies(estate: Estate, name: string): boolean {
  return [name, ''].some((reach) => estate.find(byReach, reach).length > 0);
}

/** Whether some policy's peers depend on this label of a namespace. */
export function isSelectedOn(estate: Estate, labelKey: string): boolean {
  return estate.find(bySelectedKey, labelKey).length > 0;
}

/** The policies that may take a namespace as a peer with one of these sets of labels, and not with the other. */
export function policiesTellingApart(estate: Estate, first: Labels, second: Labels): Policy[] {
  const onlyIn = (labels: Labels, others: Labels): string[] =>
    Object.entries(labels).flatMap(([key, value]) => {
      if (!Object.hasOwn(others, key)) return [key, `${key}=${value}`];
      return others[key] === value ? [] : `${key}=${value}`;
    });
  const changed = [...onlyIn(first, second), ...onlyIn(second, first)];
  return unique(changed.flatMap((label) => estate.find(bySelectedLabel, label)));
}
