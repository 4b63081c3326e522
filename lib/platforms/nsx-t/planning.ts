import { isDeepStrictEqual } from 'node:util';
import type { PlannedResource, Planning } from '../../contract/planning.ts';
import { DriftwallError } from '../../errors.ts';
import type { Estate } from '../../estate/estate.ts';
import type { Attributes } from '../../estate/object-type.ts';
import { recordsAt, textAt } from '../../json.ts';
import { HOLES, isHole } from '../../state/plan-values.ts';
import { identityOf } from './new-paths.ts';
import { idOf } from './paths.ts';
import { follows } from './planned-members.ts';
import { firewallRule } from './types/rule.ts';
import { segment } from './types/segment.ts';
import { virtualMachine } from './types/virtual-machine.ts';

const PREDEFINED = /^nsxt_policy_predefined_(security|gateway)_policy$/;
const CLUSTER = 'nsxt_policy_cluster_security_config';
const VM_TAGS = 'nsxt_policy_vm_tags';

/** A VPC's policy has no such attribute, and gets these from NSX. */
const VPC_CATEGORIES: Record<string, string> = {
  nsxt_vpc_security_policy: 'Application',
  nsxt_vpc_gateway_policy: 'LocalGatewayRules',
};

/** Facts about a segment that were read from the profiles that it binds, and that other profiles would alter. */
const FROM_PROFILES = { spoofguard_enforced: 'security_profile', ip_discovery: 'discovery_profile' };

/** Types that neither filter, route nor translate traffic, nor decide who is in a group. */
const BESIDE_TRAFFIC =
  /_(?:dhcp|dns|qos|ip_(?:block|pool|address_allocation)|vni_pool|user_management|ldap|node_user|principal_identity|upgrade|proxy_config|compute_manager|failure_domain|metadata_proxy|(?:monitor|ssl|persistence|application|discovery|dpd|ike|tunnel|host_switch)_profile)(?:_|$)/;

export const planning: Planning = {
  identify: identityOf,
  pending: (type, after) =>
    after.path && !PREDEFINED.test(type) ? { ...after, display_name: '(planned)' } : undefined,
  applied(resource, estate) {
    if (PREDEFINED.test(resource.type)) return withDefaultRules(resource, estate);
    if (resource.type === CLUSTER) return resource.after ?? { ...resource.before, dfw_enabled: false };
    return resource.type === VM_TAGS ? tagsAfter(resource, estate) : resource.after;
  },
  settle(object, { type, after = {} }, estate) {
    const live = estate.at(object);
    if (object.type === segment.name) {
      const stale = Object.entries(FROM_PROFILES).filter(
        ([, field]) => !isDeepStrictEqual(live?.form[field], object.form[field]),
      );
      return { ...object, unknown: [...(object.unknown ?? []), ...stale.map(([fact]) => fact)] };
    }
    if (type === VM_TAGS) return { ...object, form: { ...object.form, stray_tag: [] } };
    if (!('sequence_number' in object.form) || PREDEFINED.test(type)) return object;
    if (after.sequence_number === HOLES.unchanged) return object;
    if (isHole(after.sequence_number) && after.sequence_number !== HOLES.chosen) {
      throw new DriftwallError('Its sequence_number is not known until the apply.');
    }
    const position = Number(after.sequence_number) || 0;
    const category = !live && VPC_CATEGORIES[type];
    return { ...object, position, form: { ...object.form, sequence_number: position, ...(category && { category }) } };
  },
  follows,
  ranks,
  leeway: {
    source_groups: 'ids',
    destination_groups: 'ids',
    services: 'ids',
    scope: 'ids',
    profiles: 'ids',
    action: 'action',
    disabled: 'match',
    ip_version: 'match',
    direction: 'direction',
    sources_excluded: 'sources',
    destinations_excluded: 'destinations',
    service_entries: 'services',
    logged: 'nothing',
  },
  mayDecideTraffic: ({ type }) => !BESIDE_TRAFFIC.test(type),
  lossOnDestroy: ({ type, before }) =>
    type === CLUSTER && before?.dfw_enabled !== false ? "switches its cluster's distributed firewall off" : undefined,
  alsoReads: ['port', 'instance_id', 'default_rule', 'dfw_enabled'],
};

/** The provider finds the default rules by itself, and sets each that the configuration drops to ALLOW. */
function withDefaultRules({ type, before, after }: PlannedResource, estate: Estate): Attributes {
  const policy = { type: `${PREDEFINED.exec(type)?.[1]}-policy`, key: textAt(after ?? before, 'path') };
  const defaults = estate
    .children(firewallRule, policy)
    .filter(({ key, form }) => form.is_default && !/_(?:NDP|DHCP)$/.test(key));
  const blockFor = (attributes: Attributes | undefined, { form }: (typeof defaults)[number]): Attributes | undefined =>
    recordsAt(attributes, 'default_rule').find(
      ({ scope }) => policy.type === 'security-policy' || form.scope.includes(String(scope)),
    );
  const default_rule = defaults.flatMap((rule) => {
    const isDropped = !after || blockFor(before, rule);
    const block = blockFor(after, rule) ?? (isDropped && { action: 'ALLOW' });
    return block ? { ...block, nsx_id: idOf(rule.key), path: rule.key, scope: rule.form.scope[0] } : [];
  });
  const unmatched = recordsAt(after, 'default_rule').length > default_rule.length || isHole(after?.default_rule);
  if (unmatched) throw new DriftwallError('Which default rule it sets is not known.');
  return after ? { ...after, default_rule } : { ...before, description: '', tag: [], rule: [], default_rule };
}

/** A destroy clears all of the VM's tags. A VM that the apply makes is a workload with no address yet. */
function tagsAfter({ before, after }: PlannedResource, estate: Estate): Attributes {
  if (!after) return { ...before, tag: [], port: recordsAt(before, 'port').map((port) => ({ ...port, tag: [] })) };
  if (after.instance_id === HOLES.unknown || estate.get(virtualMachine, textAt(after, 'id'))) return after;
  throw new DriftwallError('NSX lists no VM under its instance_id.');
}

/** The provider renumbers what does not ascend, but on update sends only the blocks that changed. So either may win. */
function ranks(blocks: readonly Attributes[]): number[] {
  const numbers = blocks.map(({ sequence_number }) => Number(sequence_number) || undefined);
  const lowestFrom = [...numbers];
  for (let at = numbers.length - 2; at >= 0; at--) {
    lowestFrom[at] = Math.min(numbers[at] ?? Number.POSITIVE_INFINITY, lowestFrom[at + 1] ?? Number.POSITIVE_INFINITY);
  }
  let [rank, highest] = [0, 0];
  return numbers.map((number, at) => {
    if ((lowestFrom[at] ?? Number.POSITIVE_INFINITY) > highest) rank = at;
    highest = Math.max(highest, number ?? 0);
    return rank;
  });
}
