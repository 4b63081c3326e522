import type { Estate } from '../../estate/estate.ts';
import type { ObjectRef } from '../../estate/form.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { textAt } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { urnIn } from './ids.ts';
import { referenceIn } from './locate.ts';
import { firewallGroup, GROUP_RESOURCES } from './types/firewall-group.ts';
import { locateLegacyEdge } from './types/legacy-firewall.ts';
import { natRule } from './types/nat-rule.ts';
import { locateNetwork, network } from './types/network.ts';
import { edgeKeyIn } from './types/nsxt-firewall.ts';
import { portProfile } from './types/port-profile.ts';
import { rule, ruleKey } from './types/rule.ts';
import { locateVapp, vapp } from './types/vapp.ts';
import { virtualService } from './types/virtual-service.ts';
import { vm } from './types/vm.ts';

const NETWORK_TYPES = /^vcd_(?:network(?:_(?:routed|isolated|direct)(?:_v2)?)?|nsxt_network_imported)$/;

const NAMED_BY_ID = new Map<string, ObjectType>([
  ...GROUP_RESOURCES.map((name) => [name, firewallGroup] as const),
  ['vcd_nsxt_app_port_profile', portProfile],
  ['vcd_nsxt_alb_virtual_service', virtualService],
]);

/** What data sources, and resources of types that are not compared, keep from counting as unmanaged. */
export function mentionedBy({ type, attributes }: ResourceInstance, estate: Estate): ObjectRef[] {
  if (NETWORK_TYPES.test(type)) return [{ type: network.name, key: locateNetwork(referenceIn(attributes), estate) }];
  const named = NAMED_BY_ID.get(type);
  if (named) return [{ type: named.name, key: textAt(attributes, 'id') }];
  if (type === 'vcd_nsxt_nat_rule') {
    return [{ type: natRule.name, key: ruleKey(edgeKeyIn(attributes) ?? '', textAt(attributes, 'id')) }];
  }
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
