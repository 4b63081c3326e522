import { cached, groupBy } from '../../../collections.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import type { Endpoints, Policy, Rule } from '../../../firewall/model.ts';
import { distributedFirewall, FIREWALL_KEY } from '../types/inventory.ts';
import { ANY, placeOf, type policyRule } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';

type ComposerPolicy = LiveObject<FormOf<typeof securityPolicy>>;

const policiesByParent = indexOn(securityPolicy, ({ form }) => [form.parent]);

/** A policy and all that inherit from it, each with its distance from it. */
function withHeirs(policy: ComposerPolicy, estate: Estate): Map<ComposerPolicy, number> {
  const heirs = new Map([[policy, 0]]);
  for (const [{ key }, depth] of heirs) {
    for (const child of estate.find(policiesByParent, key)) heirs.set(child, heirs.get(child) ?? depth + 1);
  }
  return heirs;
}

type Sections = FormOf<typeof distributedFirewall>['composer_sections'];

const placesOfSections = new WeakMap<Sections, Map<number, Sections>>();

/** Its section's place in the firewall, unless it has none or an undo has changed its precedence. Higher comes first. */
export function positionOf({ form: { precedence, section_position } }: ComposerPolicy, estate: Estate): number {
  const sections = estate.get(distributedFirewall, FIREWALL_KEY)?.form.composer_sections ?? [];
  const byPosition = cached(placesOfSections, sections, () => groupBy(sections, ({ position }) => position));
  const own = byPosition.get(section_position ?? Number.NaN)?.find((section) => section.precedence === precedence);
  if (own) return own.position;
  const next = sections.find((section) => section.precedence === null || section.precedence < precedence);
  return (next?.position ?? 0) - (precedence + 1) / (precedence + 1000);
}

export function translatePolicy({ key, name, form, builtIn }: ComposerPolicy, estate: Estate): Policy {
  // A policy for antivirus rightly has no firewall rules, and one that others inherit from is rightly bound to nothing.
  const mayBeEmpty = builtIn || form.has_other_actions || estate.find(policiesByParent, key).length > 0;
  return { part: 'policy', id: key, name, appliesTo: { groups: form.securitygroups }, builtIn: mayBeEmpty };
}

/** What the rule says, once for each policy that holds or inherits it. */
export function rulesAsWritten(rule: LiveObject<FormOf<typeof policyRule>>, estate: Estate): Rule[] {
  const { id, name, form, parent } = rule;
  const owner = parent && estate.get(securityPolicy, parent.key);
  if (!owner) return [];
  const isEverywhere =
    estate.get(distributedFirewall, FIREWALL_KEY)?.form.composer_applied_to !== 'policy_security_group';
  const isAnyPeer = form.securitygroupids.includes(ANY);
  const peers: Endpoints = isAnyPeer ? 'any' : { groups: form.securitygroupids, negated: form.peers_negated };
  const heirs = [...withHeirs(owner, estate)];
  // A parent that is bound to nothing exists only to hand its rules down.
  const users = heirs.filter(([policy]) => heirs.length === 1 || policy.form.securitygroups.length > 0);

  return users.map(([policy, depth]) => {
    const bound = { groups: policy.form.securitygroups };
    return {
      part: 'rule',
      id: depth === 0 ? id : `${id}@${policy.key}`,
      name,
      firewall: FIREWALL_KEY,
      policy: policy.key,
      order: [0, positionOf(policy, estate), placeOf(rule, depth)],
      action: form.action === 'allow' ? 'allow' : 'deny',
      rejects: form.action === 'reject',
      enabled: form.enabled,
      logged: form.logged,
      direction: 'both',
      sources: form.direction === 'inbound' ? peers : bound,
      destinations: form.direction === 'outbound' ? peers : bound,
      services: form.serviceids.includes(ANY) ? 'any' : { services: form.serviceids },
      appliesTo: isEverywhere ? 'any' : bound,
      description: form.description || undefined,
    };
  });
}
