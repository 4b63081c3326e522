import type { Estate } from '../../estate/estate.ts';
import type { ObjectRef } from '../../estate/form.ts';
import { textAt } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { urnIn } from './ids.ts';
import { referenceIn } from './locate.ts';
import { firewallGroup, GROUP_RESOURCES } from './types/firewall-group.ts';
import { locateLegacyEdge } from './types/legacy-firewall.ts';
import { locateNetwork, network } from './types/network.ts';
import { portProfile, portProfileResource } from './types/port-profile.ts';
import { rule, ruleKey } from './types/rule.ts';
import { locateVapp, vapp } from './types/vapp.ts';
import { vm } from './types/vm.ts';

const NETWORK_TYPES = /^vcd_(?:network(?:_(?:routed|isolated|direct)(?:_v2)?)?|nsxt_network_imported)$/;

/** What data sources, and resources of types that are not compared, keep from counting as unmanaged. */
export function mentionedBy({ type, attributes }: ResourceInstance, estate: Estate): ObjectRef[] {
  if (NETWORK_TYPES.test(type)) return [{ type: network.name, key: locateNetwork(referenceIn(attributes), estate) }];
  if (GROUP_RESOURCES.includes(type)) return [{ type: firewallGroup.name, key: textAt(attributes, 'id') }];
  if (portProfileResource.names.includes(type)) return [{ type: portProfile.name, key: textAt(attributes, 'id') }];
  if (type === 'vcd_nsxv_firewall_rule') {
    return [{ type: rule.name, key: ruleKey(locateLegacyEdge(attributes, estate), textAt(attributes, 'id')) }];
  }
  if (type === 'vcd_vapp' || type === 'vcd_cloned_vapp') {
    const home = { type: vapp.name, key: locateVapp(referenceIn(attributes), estate) };
    return [home, ...estate.children(vm, home)];
  }
  const machine = /^vcd_(?:vapp_)?vm$/.test(type) ? estate.get(vm, urnIn('vm', attributes.id) ?? '') : undefined;
  return machine?.parent ? [machine, machine.parent] : [];
}
