import { groupBy } from '../../collections.ts';
import { refId } from '../../estate/form.ts';
import { digestOf } from '../../findings/identity.ts';
import type { Finding } from '../../findings/schema.ts';
import { noEffectText } from '../../firewall/describe.ts';
import { severityOfEffect } from '../../firewall/effect.ts';
import type { Effect } from '../../firewall/engine.ts';
import type { FirewallModel, Part, Rule } from '../../firewall/model.ts';
import { canonical, stringsIn } from '../../json.ts';
import type { Memory, RememberedDeny, Seen } from './memory.ts';
import { deletedDenyId, HOW_TO_ACCEPT } from './memory.ts';

type Denies = Pick<Memory, 'denies' | 'parts'>;

/** Reports the hand-made denies of earlier runs that are gone or no longer deny, for as long as that lets traffic in. */
export function recallDenies(target: string, before: Denies, seen: Seen): Denies & { findings: Finding[] } {
  const { model, firewall, estate } = seen;
  if (!model || !firewall) return { ...before, findings: [] };
  const rules = model.filter(isRule);
  const denies = handMadeDenies(rules, seen);
  if (denies.length + before.denies.length === 0) return { findings: [], denies, parts: [] };

  const live = new Set(model);
  const named = new NamedParts([...before.parts, ...model]);
  const standing = new Set(rules.filter(isDeny).map(matchOf));
  const rulesByPolicy = groupBy(rules, ({ policy }) => policy);
  const current = new Set(denies.map(({ ref }) => refId(ref)));
  const handMade = new Set(
    seen.judged.flatMap(({ drift: { live, expected } }) => (live && !expected ? refId(live) : [])),
  );
  const rulesByOrigin = groupBy(rules, ({ origin }) => origin && refId(origin));
  const findings: Finding[] = [];

  for (const deny of before.denies) {
    const id = refId(deny.ref);
    if (current.has(id)) continue;
    const isThere = estate.at(deny.ref) !== undefined;
    if (isThere ? !handMade.has(id) : !seen.isRead(deny.ref)) {
      // Without every state nothing shows as hand-made, so nothing has been adopted yet.
      if (!isThere || !seen.hasAllStates) denies.push(deny);
      continue;
    }
    const gone = deny.rules.filter(isRule).map((rule) => placed(rule, rulesByPolicy.get(rule.policy)?.[0]));
    const effect = firewall.effectOf({
      removed: rulesByOrigin.get(id) ?? [],
      added: [...gone, ...named.by(gone).filter((part) => !live.has(part))],
    });
    const isHarmless = effect.flows.length === 0 && !effect.undecided;
    // A rule that is still there has a finding of its own, which says that it was altered.
    if (isHarmless && isThere) continue;
    // The same rule under another id was reissued or adopted. Any other harmless loss is said once.
    if (isHarmless && (deny.held === 'reported' || gone.every((rule) => standing.has(matchOf(rule))))) continue;
    findings.push(lostFinding(target, deny, effect, isThere));
    denies.push({ ...deny, held: deny.held ?? 'noticed' });
  }
  return { findings, denies, parts: named.by(denies.flatMap((deny) => deny.rules)) };
}

function handMadeDenies(rules: readonly Rule[], { judged }: Seen): RememberedDeny[] {
  const byOrigin = groupBy(rules.filter(isDeny), ({ origin }) => origin && refId(origin));
  return judged.flatMap(({ drift: { live, expected }, finding: { id, state, address, object, place } }) => {
    const own = live && !expected && byOrigin.get(refId(live));
    return own
      ? { ref: { type: live.type, key: live.key }, finding: { id, state, address, object, place }, rules: own }
      : [];
  });
}

function lostFinding(target: string, deny: RememberedDeny, effect: Effect, isThere: boolean): Finding {
  const { flows, opensFromOutside } = effect;
  const severity = severityOfEffect(effect);
  const isHarmless = severity === 'info';
  return {
    ...deny.finding,
    id: deletedDenyId(target, deny),
    digest: digestOf([isHarmless, opensFromOutside]),
    kind: 'missing',
    severity,
    target,
    title: `Hand-made deny ${deny.finding.object?.name} ${isThere ? 'no longer denies' : 'was deleted'}`,
    detail: isHarmless
      ? `That ${noEffectText(effect)}.`
      : 'Terraform never held this rule, so no plan shows that the block is gone.',
    flows: flows.length > 0 ? flows : undefined,
    fix: isHarmless
      ? 'There is nothing to do.'
      : `Find out whether the block is still needed: it may have been someone's incident response. If it is, declare it in Terraform.\n\n${HOW_TO_ACCEPT}`,
  };
}

/** Numbers may have closed up since, so the rule goes just before whatever now has its number. */
function placed(rule: Rule, sibling: Rule | undefined): Rule {
  const [category, policy, position] = rule.order;
  return {
    ...rule,
    order: sibling ? [sibling.order[0], sibling.order[1], position - 0.5] : [category, policy - 0.5, position],
  };
}

function isRule(part: Part): part is Rule {
  return part.part === 'rule';
}

function isDeny({ action, enabled }: Rule): boolean {
  return action === 'deny' && enabled;
}

function matchOf({ firewall, direction, sources, destinations, services, appliesTo }: Rule): string {
  return canonical([firewall, direction, sources, destinations, services, appliesTo]);
}

/** Policies, groups and services by id. Of two with one id, the later counts. */
class NamedParts {
  readonly #byId: Map<string, Part[]>;

  constructor(parts: FirewallModel) {
    const named = parts.filter(({ part }) => part === 'policy' || part === 'group' || part === 'service');
    this.#byId = groupBy(new Map(named.map((one) => [`${one.part} ${one.id}`, one])).values(), ({ id }) => id);
  }

  /** Those that `rules` name, directly or through each other. */
  by(rules: readonly Part[]): Part[] {
    const found = new Set(rules);
    for (const naming of found) {
      for (const part of stringsIn(naming).flatMap((id) => this.#byId.get(id) ?? [])) found.add(part);
    }
    return [...found].filter((part) => !isRule(part));
  }
}
