import { groupBy } from '../../../collections.ts';
import { changesBetween } from '../../../difference/changes.ts';
import { textSet } from '../../../estate/codecs.ts';
import { type Attributes, expectedForm, type FormOf, liveForm } from '../../../estate/object-type.ts';
import { textAt } from '../../../json.ts';
import { instancesWith } from '../../../state/lookup.ts';
import { composerMismatch } from '../types/composer-mismatch.ts';
import { firewallRule, isEverywhere } from '../types/firewall-rule.ts';
import { ANY, placeOf, policyRule } from '../types/policy-rule.ts';
import type { Reader } from './context.ts';
import type { ComposerPolicy } from './policies.ts';
import { addRules } from './sections.ts';

type PolicyRule = ComposerPolicy['rules'][number];
type Copy = FormOf<typeof firewallRule>;

const VERDICTS = ['allow', 'deny'] as const;
/** Fits thousands of other rules between two of a policy's own. */
const STEP = 2 ** -12;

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
    const places = new Map(
      [...lineage].flatMap(({ rules }, depth) => rules.map((rule) => [rule, placeOf(rule, depth)] as const)),
    );
    const unmatched = groupBy(places.keys(), ({ name }) => name.trim());
    const note = (rule: PolicyRule, difference: string, position: number, copy?: Attributes): void => {
      const { key, name } = rule;
      const drifted = hasDrifted(reader, policy, rule) ?? (!copy && reader.instances.length > 0);
      reader.snapshot.add(
        composerMismatch,
        { ...copy, layer: 3, rule: key, difference, is_absent: !copy, policy_has_drifted: drifted },
        { key: `${policy.key} ${key}`, id: textAt(copy, '@id') || key, name, parent, position },
      );
    };

    const handMade: { raw: Attributes; position: number }[] = [];
    // The last place in the policy of the allow rules, and of the others, that the section has had so far.
    const reached = { allow: -1, deny: -1 };
    let position = -1;
    for (const raw of section?.rules ?? []) {
      const original = unmatched.get(textAt(raw, 'name'))?.shift();
      const place = original && places.get(original);
      position = Math.max(position + STEP, place ?? -1);
      if (!original || place === undefined) {
        handMade.push({ raw: { ...raw, layer: 3 }, position });
        continue;
      }
      const [verdict, opposite] = original.form.action === 'allow' ? VERDICTS : ([VERDICTS[1], VERDICTS[0]] as const);
      const isOwn = original.parent?.key === policy.key;
      const difference =
        differenceOf(liveForm(firewallRule, raw), original, policy.form.securitygroups) ??
        (isOwn && isInForce(original) && reached[opposite] > place ? 'stands lower in its section' : undefined);
      if (difference) note(original, difference, position, raw);
      if (isOwn) reached[verdict] = Math.max(reached[verdict], place);
    }
    addRules(reader, parent, handMade);

    if (!isAnyPublished || policy.builtIn || policy.form.securitygroups.length === 0) continue;
    for (const rule of [...unmatched.values()].flat().filter(isInForce)) note(rule, 'is not there', 0);
  }
}

/** Whether the rule, or what its policy is bound to, differs from state. Nothing when no state holds the rule. */
function hasDrifted({ instances }: Reader, policy: ComposerPolicy['policy'], rule: PolicyRule): boolean | undefined {
  const declared = instancesWith(instances, 'name', rule.name).find(
    ({ attributes }) => attributes.securitypolicyname === policy.name,
  );
  if (!declared) return undefined;
  const holder = instancesWith(instances, 'name', policy.name).find(({ attributes }) => attributes.id === policy.key);
  const bound = holder && textSet.parse(holder.attributes.securitygroups);
  return (
    changesBetween(expectedForm(policyRule, declared.attributes), rule.form, '').length > 0 ||
    (bound !== undefined && `${bound}` !== `${policy.form.securitygroups}`)
  );
}

function isInForce({ form }: PolicyRule): boolean {
  return form.enabled && form.securitygroupids.length > 0 && form.serviceids.length > 0;
}

function differenceOf(copy: Copy, original: PolicyRule, bound: readonly string[]): string | undefined {
  const { action, direction, securitygroupids, serviceids, enabled, peers_negated } = original.form;
  if (copy.disabled) return isInForce(original) && bound.length > 0 ? 'is disabled' : undefined;
  if (!enabled) return 'is enabled';
  if ((copy.action === 'allow') !== (action === 'allow')) return `has the action ${copy.action}`;

  const differs = (copied: readonly string[], wanted: readonly string[]): boolean =>
    `${copied.filter((id) => !copy.deleted_operands.includes(id))}` !== `${wanted.filter((id) => id !== ANY)}`;
  for (const [side, directionOfPeers] of [
    ['sources', 'inbound'],
    ['destinations', 'outbound'],
  ] as const) {
    const isPeers = direction === directionOfPeers;
    const isNegationWrong = copy[side].length > 0 && copy[`${side}_excluded`] !== (isPeers && peers_negated);
    if (isNegationWrong || differs(copy[side], isPeers ? securitygroupids : bound)) return `has other ${side}`;
  }
  if (copy.packet_type !== 'any') return `is for ${copy.packet_type} only`;
  if (copy.direction !== 'inout' && `${copy.direction}bound` !== direction)
    return `has the direction ${copy.direction}`;
  if (!isEverywhere(copy.applied_to) && !bound.every((id) => copy.applied_to.includes(id))) {
    return 'is applied to something else';
  }
  // A copy may list a service group's members in its place.
  if (serviceids.some((id) => id.startsWith('applicationgroup-')) && copy.services.length > 0) return undefined;
  return differs(copy.services, serviceids) || copy.inline_services.length > 0 ? 'has other services' : undefined;
}
