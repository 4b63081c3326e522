import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints } from '../../../firewall/model.ts';
import { isProject, spaceOf } from '../paths.ts';
import { isAny } from '../types/common.ts';
import { group } from '../types/group.ts';
import type { SecurityPolicyForm } from '../types/policy.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

const vmsByMac = indexOn(virtualMachine, ({ form }) => form.interfaces.map(({ mac }) => mac));

export function endpointsOf(items: readonly string[], negated = false): Endpoints {
  if (isAny(items)) return negated ? {} : 'any';
  const addresses = items.filter((item) => !item.startsWith('/') && parseAddressRange(item));
  if (addresses.length === 0 && !negated) return { groups: items };
  const isAddress = new Set(addresses);
  const groups = items.filter((item) => !isAddress.has(item));
  return {
    ...(groups.length > 0 && { groups }),
    ...(addresses.length > 0 && { addresses }),
    ...(negated && { negated }),
  };
}

/** The groups that `paths` name, and those nested in them. */
export function withNested(paths: readonly string[] = [], estate: Estate): Set<string> {
  const reached = new Set(paths);
  for (const path of reached) {
    for (const member of estate.get(group, path)?.form.criteria.member_paths ?? []) reached.add(member);
  }
  return reached;
}

function holdsOnlyAddresses(path: string, estate: Estate): boolean {
  if (estate.get(group, path)?.form.criteria.condition.length) return false;
  const all = [...withNested([path], estate)].map((each) => estate.get(group, each)?.form.criteria);
  return (
    all.every((criteria) => criteria?.condition.length === 0 && criteria.external_ids.length === 0) &&
    all.some((criteria) => criteria?.ip_addresses.length)
  );
}

/**
 * A policy's scope replaces its rules' own. In a project, "any" is that project's workloads. A group of addresses
 * puts the rule on no workload, not even on one that has such an address.
 */
export function appliedTo(
  policy: LiveObject<SecurityPolicyForm>,
  estate: Estate,
  ruleScope = policy.form.scope,
): Endpoints {
  const scope = isAny(policy.form.scope) ? ruleScope : policy.form.scope;
  if (isAny(scope)) return isProject(spaceOf(policy.key)) ? { groups: [spaceOf(policy.key)] } : 'any';
  const usable = scope.filter((path) => !holdsOnlyAddresses(path, estate));
  return usable.length > 0 ? endpointsOf(usable) : {};
}

/** Only Ethernet rules see a group's MAC addresses. One that no VM has stays in as an id that may match anything. */
export function withMacAddresses(endpoints: Endpoints, estate: Estate): Endpoints {
  if (endpoints === 'any') return endpoints;
  const macs = [...withNested(endpoints.groups, estate)].flatMap(
    (path) => estate.get(group, path)?.form.criteria.mac_addresses ?? [],
  );
  const workloads = macs.flatMap((mac) => estate.find(vmsByMac, mac.replaceAll('-', ':'))[0]?.key ?? mac);
  return workloads.length > 0 ? { ...endpoints, workloads } : endpoints;
}
