import { type Estate, indexOn } from '../../../estate/estate.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints } from '../../../firewall/model.ts';
import { isProject, spaceOf } from '../paths.ts';
import { isAny } from '../types/common.ts';
import { group } from '../types/group.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

const vmsByMac = indexOn(virtualMachine, ({ form }) => form.interfaces.map(({ mac }) => mac));

export function endpointsOf(items: readonly string[], negated = false): Endpoints {
  if (isAny(items)) return negated ? {} : 'any';
  const addresses = items.filter(parseAddressRange);
  const groups = items.filter((item) => !addresses.includes(item));
  return {
    ...(groups.length > 0 && { groups }),
    ...(addresses.length > 0 && { addresses }),
    ...(negated && { negated }),
  };
}

/** A policy's scope replaces its rules' own. In a project, "any" is that project's workloads. */
export function appliedTo(policy: string, policyScope: readonly string[], ruleScope = policyScope): Endpoints {
  const scope = isAny(policyScope) ? ruleScope : policyScope;
  return isAny(scope) && isProject(spaceOf(policy)) ? { groups: [spaceOf(policy)] } : endpointsOf(scope);
}

/** Only Ethernet rules see a group's MAC addresses. One that no VM has stays in as an id that may match anything. */
export function withMacAddresses(endpoints: Endpoints, estate: Estate): Endpoints {
  if (endpoints === 'any') return endpoints;
  const reached = new Set(endpoints.groups);
  const macs: string[] = [];
  for (const path of reached) {
    const { mac_addresses = [], member_paths = [] } = estate.get(group, path)?.form.criteria ?? {};
    macs.push(...mac_addresses);
    for (const member of member_paths) reached.add(member);
  }
  const workloads = macs.flatMap((mac) => estate.find(vmsByMac, mac.replaceAll('-', ':'))[0]?.key ?? mac);
  return workloads.length > 0 ? { ...endpoints, workloads } : endpoints;
}
