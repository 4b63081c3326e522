import { groupBy } from '../../collections.ts';
import { refId } from '../../estate/form.ts';
import type { Part, Rule } from '../../firewall/model.ts';
import { stringsIn } from '../../json.ts';
import type { JudgeContext } from '../context.ts';
import type { Draft } from '../finding.ts';
import { declarers } from '../ownership.ts';
import { deniesLostBy, letsMoreThrough, lostDeny } from './edit-finding.ts';
import type { Format1Deny, Memory } from './memory.ts';

/**
 * A history of format 1 has no estate to compare with, only the hand-made denies as parts of the firewall. Those that
 * are lost stay findings for as long as that lets traffic in. The rest are in the estate that this run stores.
 */
export function recallFormat1Denies(
  { denies, parts }: Pick<Memory, 'denies' | 'parts'>,
  context: JudgeContext,
): { drafts: Draft[]; denies: Format1Deny[] } {
  const { firewall, estate, unread, target } = context;
  if (!firewall || denies.length === 0) return { drafts: [], denies };
  const { engine, translation } = firewall;
  const declarerOf = declarers(context);
  const rulesByPolicy = groupBy(engine.partsOf('rule'), ({ policy }) => policy);
  const liveIds = new Set(translation.model.map(({ part, id }) => `${part} ${id}`));
  const deleted = groupBy(
    parts.filter(({ part, id }) => !liveIds.has(`${part} ${id}`)),
    ({ id }) => id,
  );
  const drafts: Draft[] = [];

  const kept = denies.flatMap((deny): Format1Deny | [] => {
    const live = estate.at(deny.ref);
    if (!live && unread.mayHide(deny.ref)) return deny;
    const standing = translation.partsOf(live);
    const stillDenies = standing.some((part) => part.part === 'rule' && part.action === 'deny' && part.enabled);
    if (stillDenies || (live && !deny.held && declarerOf(live))) return [];
    const added = new Set<Part>(deny.rules.map((rule) => placed(rule as Rule, rulesByPolicy)));
    for (const naming of added)
      for (const part of stringsIn(naming).flatMap((id) => deleted.get(id) ?? [])) added.add(part);
    const patch = { removed: standing, added: [...added] };
    const effect = { takesFirewallAway: false, ...engine.effectOf(patch), patch };
    const isWorthAWord = !live && deny.held !== 'reported' && deniesLostBy(patch, context).length > 0;
    if (!letsMoreThrough(effect) && !isWorthAWord) return [];
    const { object, place, state } = deny.finding;
    const draft = lostDeny(target, deny.finding, object?.name ?? refId(deny.ref), effect, !!live);
    drafts.push({ ...draft, object, place, owner: deny.finding, states: state ? [state] : [] });
    return { ...deny, held: deny.held ?? 'noticed' };
  });
  return { drafts, denies: kept };
}

/** Numbers may have closed up since, so the rule goes just before whatever now has its number. */
function placed(rule: Rule, rulesByPolicy: ReadonlyMap<string, Rule[]>): Rule {
  const [category, policy, position] = rule.order;
  const sibling = rulesByPolicy.get(rule.policy)?.[0];
  return {
    ...rule,
    order: sibling ? [sibling.order[0], sibling.order[1], position - 0.5] : [category, policy - 0.5, position],
  };
}
