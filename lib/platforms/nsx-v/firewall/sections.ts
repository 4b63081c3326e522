import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints, Rule, Traffic } from '../../../firewall/model.ts';
import { mismatchesByRule } from '../types/composer-mismatch.ts';
import { type firewallRule, isEdge, isEverywhere } from '../types/firewall-rule.ts';
import { FIREWALL_KEY } from '../types/inventory.ts';
import type { policyRule } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';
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

export function translateSectionRule(
  { id, name, form, parent, position = 0 }: LiveObject<RuleForm>,
  estate: Estate,
): Rule[] {
  const section = parent && estate.at(parent);
  const scope = form.applied_to.filter((each) => !isEdge(each));
  if (!section || (scope.length === 0 && form.applied_to.length > 0)) return [];
  const policy = section.type === securityPolicy.name ? estate.get(securityPolicy, section.key) : undefined;
  const isEthernet = form.layer === 2;
  const namesServices = form.services.length + form.inline_services.length > 0;
  const services = form.services.filter((each) => !form.deleted_operands.includes(each));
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
      sources: endpointsOf(form.sources, form, form.sources_excluded),
      destinations: endpointsOf(form.destinations, form, form.destinations_excluded),
      services: namesServices && !isEthernet ? { services, traffic: form.inline_services.map(trafficOf) } : 'any',
      appliesTo: isEverywhere(scope) ? 'any' : endpointsOf(scope, form, false),
      family: FAMILIES.get(form.packet_type),
      ethernet: isEthernet,
      conditions: namesServices && isEthernet ? ['its layer-2 service'] : undefined,
      role: form.role === 'default' || form.role === 'plumbing' ? form.role : undefined,
      description: form.notes || undefined,
    },
  ];
}

/** A MAC set passes as a group that the model lacks, so that it may match anything. */
function endpointsOf(values: readonly string[], { deleted_operands }: RuleForm, negated: boolean): Endpoints {
  if (values.length === 0) return 'any';
  const valid = values.filter((value) => !deleted_operands.includes(value));
  const addresses = valid.filter(parseAddressRange);
  const workloads = valid.filter((value) => value.startsWith('vm-'));
  const groups = valid.filter((value) => !addresses.includes(value) && !workloads.includes(value));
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
