import { groupBy } from '../../../collections.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints, Rule, Traffic, Unmodelled } from '../../../firewall/model.ts';
import { mismatchesByRule } from '../types/composer-mismatch.ts';
import { type firewallRule, isEdge, isEverywhere } from '../types/firewall-rule.ts';
import { FIREWALL_KEY } from '../types/inventory.ts';
import type { policyRule } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';
import type { redirectRule } from '../types/unmodelled.ts';
import { positionOf, rulesAsWritten } from './composer.ts';
import { portRanges } from './services.ts';

type RuleForm = FormOf<typeof firewallRule>;

const FAMILIES = new Map<string, 4 | 6>([
  ['ipv4', 4],
  ['ipv6', 6],
]);

/** Where a rule's copy in the firewall was edited or deleted, the copy is what counts. */
export function translatePolicyRule(rule: LiveObject<FormOf<typeof policyRule>>, estate: Estate): Rule[] {
  const edited = estate.find(mismatchesByRule, rule.key).filter(({ form }) => !form.policy_has_drifted);
  return rulesAsWritten(rule, estate).flatMap((written) => {
    const copy = edited.find(({ parent }) => parent?.key === written.policy);
    if (!copy) return written;
    return copy.form.is_absent ? { ...written, enabled: false } : translateSectionRule(copy, estate);
  });
}

/** Nothing for a rule that is applied to edges alone. */
function matchOf(form: RuleForm): Pick<Rule, 'sources' | 'destinations' | 'services' | 'appliesTo'> | undefined {
  const { deleted_operands: deleted } = form;
  const scope = form.applied_to.filter((each) => !isEdge(each));
  if (scope.length === 0 && form.applied_to.length > 0) return undefined;
  const services = form.services.filter((each) => !deleted.includes(each));
  return {
    sources: endpointsOf(form.sources, deleted, form.sources_excluded),
    destinations: endpointsOf(form.destinations, deleted, form.destinations_excluded),
    services:
      namesServices(form) && form.layer !== 2 ? { services, traffic: form.inline_services.map(trafficOf) } : 'any',
    appliesTo: isEverywhere(scope) ? 'any' : endpointsOf(scope, deleted, false),
  };
}

function namesServices(form: RuleForm): boolean {
  return form.services.length + form.inline_services.length > 0;
}

function conditionsOf(form: RuleForm, section: LiveObject): string[] {
  // A layer-2 deny from web to db drops nothing that is routed: each VM then sees the router's MAC address as its peer's.
  const needsOneSegment = form.layer === 2 && form.sources.length > 0 && form.destinations.length > 0;
  return [
    ...(form.layer === 2 && namesServices(form) ? ['its layer-2 service'] : []),
    ...(needsOneSegment ? ['both ends being on one segment'] : []),
    ...(section.form.is_scheduled ? ["its section's schedule"] : []),
  ];
}

export function translateSectionRule(
  { id, name, form, parent, position = 0 }: LiveObject<RuleForm>,
  estate: Estate,
): Rule[] {
  const section = parent && estate.at(parent);
  const match = matchOf(form);
  if (!section || !match) return [];
  const policy = section.type === securityPolicy.name ? estate.get(securityPolicy, section.key) : undefined;
  const conditions = conditionsOf(form, section);
  return [
    {
      part: 'rule',
      id,
      name,
      firewall: FIREWALL_KEY,
      policy: section.key,
      order: [0, policy ? positionOf(policy, estate) : (section.position ?? 0), position],
      action: form.action === 'allow' ? 'allow' : 'deny',
      rejects: form.action === 'reject',
      enabled: !form.disabled,
      logged: form.logged,
      direction: form.direction === 'in' || form.direction === 'out' ? form.direction : 'both',
      ...match,
      family: FAMILIES.get(form.packet_type),
      ethernet: form.layer === 2,
      conditions: conditions.length > 0 ? conditions : undefined,
      role: form.role === 'default' || form.role === 'plumbing' ? form.role : undefined,
      description: form.notes || undefined,
      notes: form.notes || undefined,
      number: Number(id) || undefined,
    },
  ];
}

export function translateRedirectRule({ key, name, form }: LiveObject<FormOf<typeof redirectRule>>): Unmodelled[] {
  const match = form.disabled || form.action === 'noredirect' ? undefined : matchOf({ ...form, action: 'deny' });
  const service = `the partner service of redirect rule ${name}`;
  return match ? [{ part: 'unmodelled', id: key, name: service, firewall: FIREWALL_KEY, can: 'stop', ...match }] : [];
}

/** A MAC set passes as a group that the model lacks, so that it may match anything. */
export function endpointsOf(values: readonly string[], deleted: readonly string[], negated: boolean): Endpoints {
  if (values.length === 0) return 'any';
  const kinds = groupBy(
    values.filter((value) => !deleted.includes(value)),
    (value) => (parseAddressRange(value) ? 'addresses' : value.startsWith('vm-') ? 'workloads' : 'groups'),
  );
  const { addresses = [], workloads = [], groups = [] } = Object.fromEntries(kinds);
  return { addresses, workloads, groups, negated };
}

function trafficOf({
  protocol,
  ports,
  source_ports,
  icmp_type,
  icmp_code,
}: RuleForm['inline_services'][number]): Traffic {
  // For TCP and UDP the manager repeats the protocol in `subProtocol`.
  if (protocol === 1 || protocol === 58)
    return { protocol, icmpType: icmp_type ?? undefined, icmpCode: icmp_code ?? undefined };
  return { protocol: protocol ?? 'any', ports: portRanges(ports), sourcePorts: portRanges(source_ports) };
}
