import { groupBy } from '../../../collections.ts';
import { type Attributes, liveForm } from '../../../estate/object-type.ts';
import { textAt } from '../client.ts';
import { firewallRule } from '../types/firewall-rule.ts';
import { composerMismatch } from '../types/inventory.ts';
import { ANY } from '../types/policy-rule.ts';
import type { Reader } from './context.ts';
import type { ComposerPolicy } from './policies.ts';
import { addRules } from './sections.ts';

type PolicyRule = ComposerPolicy['rules'][number];

/**
 * Service Composer copies each policy into a firewall section, and the section is what is enforced. A rule there that
 * copies none is hand-made, and a copy that differs from its original is a mismatch.
 */
export function addMirrorDifferences(reader: Reader, policies: readonly ComposerPolicy[]): void {
  const byId = new Map(policies.map((each) => [each.policy.key, each]));
  const isAnyPublished = policies.some(({ section }) => section);
  for (const composed of policies) {
    const { policy, section } = composed;
    const parent = { type: policy.type, key: policy.key };
    const lineage = new Set([composed]);
    for (const each of lineage) lineage.add(byId.get(each.policy.form.parent) ?? each);
    const originals = [...lineage].flatMap(({ rules }) => rules);
    const unmatched = groupBy(originals, ({ name }) => name.trim());
    const note = ({ key, name }: PolicyRule, difference: string | undefined): void => {
      if (difference)
        reader.snapshot.add(composerMismatch, { rule: key, difference }, { key: `${policy.key} ${key}`, name, parent });
    };

    let position = -1;
    const handMade = (section?.rules ?? []).flatMap((raw) => {
      const original = unmatched.get(textAt(raw, 'name'))?.shift();
      position = original ? Math.max(position, original.position ?? 0) : position + 2 ** -12;
      if (original) note(original, differenceOf(raw, original, policy.form.securitygroups));
      return original ? [] : { raw: { ...raw, layer: 3 }, position };
    });
    addRules(reader, parent, handMade);

    if (!isAnyPublished || policy.builtIn || policy.form.securitygroups.length === 0) continue;
    for (const rule of [...unmatched.values()].flat()) note(rule, isInForce(rule) ? 'is not there' : undefined);
  }
}

function isInForce({ form }: PolicyRule): boolean {
  return form.enabled && form.securitygroupids.length > 0 && form.serviceids.length > 0;
}

function differenceOf(raw: Attributes, original: PolicyRule, bound: readonly string[]): string | undefined {
  const copy = liveForm(firewallRule, raw);
  const { action, direction, securitygroupids, serviceids, enabled } = original.form;
  if (copy.disabled) return isInForce(original) && bound.length > 0 ? 'is disabled' : undefined;
  if (!enabled) return 'is enabled';
  if ((copy.action === 'allow') !== (action === 'allow')) return `has the action ${copy.action}`;

  const differs = (copied: readonly string[], wanted: readonly string[]): boolean =>
    `${copied.filter((id) => !copy.deleted_operands.includes(id))}` !== `${wanted.filter((id) => id !== ANY)}`;
  const peers = direction === 'intra' ? bound : securitygroupids;
  const [sources, destinations] = direction === 'inbound' ? [peers, bound] : [bound, peers];
  if (differs(copy.sources, sources)) return 'has other sources';
  if (differs(copy.destinations, destinations)) return 'has other destinations';
  // A copy may list a service group's members in its place.
  if (serviceids.some((id) => id.startsWith('applicationgroup-')) && copy.services.length > 0) return undefined;
  return differs(copy.services, serviceids) || copy.inline_services.length > 0 ? 'has other services' : undefined;
}
