import { groupBy } from '../../collections.ts';
import type { CheckContext, Violation } from '../../contract/check.ts';
import {
  about,
  firewallCheck,
  namesOf,
  objectsBehind,
  outOfBudget,
  placedNameOf,
  policyNameOf,
} from '../../contract/firewall-check.ts';
import type { Severity } from '../../findings/severity.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { Part, Rule } from '../../firewall/model.ts';
import { type Shadow, shadowsIn } from '../../firewall/shadowing.ts';
import { listSome } from '../../text.ts';

/** When the same rules hide more than this, they are the fault, and get one finding. */
const MOST_TO_LIST = 10;

function opponentsOf({ rule, hiders }: Shadow): Rule[] {
  return hiders.filter(({ action }) => action !== rule.action);
}

function severityOf(shadow: Shadow): Severity {
  if (opponentsOf(shadow).length === 0) return 'low';
  return shadow.letsThrough ? 'high' : 'medium';
}

/** The parts that are hand-made or changed, and those that name one. */
function driftedParts({ catalog }: FirewallEngine, context: CheckContext): Set<Part> {
  const patch = context.withoutDrift();
  return new Set([...patch.removed, ...catalog.patched(patch).affected]);
}

/** Those of the hiding rules that are likely to go: an allow-all, or drift above a managed rule. The hidden one is then needed. */
function passingHiders({ rule, hiders }: Shadow, context: CheckContext, drifted: ReadonlySet<Part>): Rule[] {
  const isManaged = ({ origin }: Rule): boolean => origin !== undefined && context.ownersOf(origin).length > 0;
  return hiders.filter((hider) => {
    if (hider.role) return false;
    const allowsAll = hider.action === 'allow' && hider.sources === 'any' && hider.services === 'any';
    return allowsAll || (isManaged(rule) && (drifted.has(hider) || !isManaged(hider)));
  });
}

/** The rules that deny what the hidden rule would let through. Advice must not weaken them. */
function deniesAbove({ rule, hiders }: Shadow): Rule[] {
  return rule.action === 'deny' ? [] : hiders.filter(({ action }) => action === 'deny');
}

function titleOf(engine: FirewallEngine, shadow: Shadow): string {
  const subject = `Rule ${placedNameOf(engine, shadow.rule)}`;
  const against = listSome(namesOf(opponentsOf(shadow)));
  if (!against)
    return `${subject} is redundant: its traffic is already decided the same way by ${listSome(namesOf(shadow.hiders))}`;
  const verb = { allow: 'allows', deny: 'denies', jump: 'skips' }[shadow.rule.action];
  return `${subject} never ${verb} anything: it is hidden by ${against}`;
}

function fixOf(shadow: Shadow, passing: readonly Rule[]): string {
  const { name } = shadow.rule;
  if (passing.length > 0)
    return `Keep ${name}: it is needed once ${listSome(namesOf(passing))} is undone or narrowed. Review what hides it.`;
  const against = listSome(namesOf(opponentsOf(shadow)));
  if (!against) return `Remove ${name}. No traffic changes.`;
  const denies = listSome(namesOf(deniesAbove(shadow)));
  if (denies)
    return `Remove ${name}. No traffic changes, as ${denies} denies it first. If the traffic is needed, take that up with whoever owns the deny.`;
  return `Move ${name} above ${against}, or narrow what hides it.${shadow.rule.action === 'deny' ? '' : ' If it is no longer wanted, remove it.'}`;
}

function aboutHidden(engine: FirewallEngine, shadow: Shadow, passing: readonly Rule[]): Violation {
  const { rule, hiders } = shadow;
  const described = hiders.map((hider) => `${hider.name} (${hider.action}, in ${policyNameOf(engine, hider)})`);
  return {
    ...about(rule),
    title: titleOf(engine, shadow),
    fix: fixOf(shadow, passing),
    severity: severityOf(shadow),
    involves: objectsBehind(engine, [rule, ...hiders]),
    detail: `Every packet that it matches is taken first by ${listSome(described, 8)}.`,
    evidence: namesOf(hiders),
  };
}

/** For shadows with the same hiders and severity. */
function aboutHiders(engine: FirewallEngine, shadows: readonly Shadow[]): Violation {
  const [first] = shadows as [Shadow];
  const [hider, ...others] = first.hiders as [Rule, ...Rule[]];
  const hidden = shadows.map(({ rule }) => rule);
  const { subject, key } = about(hider);
  const severity = severityOf(first);
  const who = listSome(namesOf(first.hiders));
  const how = severity === 'low' ? 'the same way' : 'otherwise';
  return {
    subject,
    key: JSON.stringify([key, severity, ...others.map((other) => [about(other).key, other.origin])]),
    severity,
    involves: objectsBehind(engine, [...first.hiders, ...hidden]),
    title: `${others.length > 0 ? `Rules ${listSome(first.hiders.map((one) => placedNameOf(engine, one)))} hide` : `Rule ${placedNameOf(engine, hider)} hides`} ${hidden.length} rules that would decide ${how}`,
    detail: `No packet reaches ${listSome(namesOf(hidden), 8)}.`,
    fix: first.hiders.some(({ action }) => action === 'deny')
      ? `Find out first why ${who} is there: it may be someone's incident response. If it is meant to stay, remove the hidden rules, which changes no traffic.`
      : `Narrow, move down or remove ${who}. Keep the hidden rules: they are needed once that is done.`,
    evidence: namesOf(hidden),
  };
}

export const shadowedRule = firewallCheck(
  'shadowed-rule',
  'Earlier rules take all the traffic of a rule. It is worst when an allow hides a deny.',
  function* (engine, context) {
    const all = engine.filters.flatMap((filter) => [...shadowsIn(engine, filter)]);
    for (const { rule, undecided } of all) {
      if (undecided) yield outOfBudget(`whether earlier rules hide rule ${rule.name}`, rule.origin);
    }
    const shadows = all.filter(({ undecided }) => !undecided);
    if (shadows.length === 0) return;
    const drifted = driftedParts(engine, context);
    const causeOf = (shadow: Shadow): string =>
      JSON.stringify([shadow.rule.firewall, severityOf(shadow), shadow.hiders.map(({ id }) => id)]);
    for (const alike of groupBy(shadows, causeOf).values()) {
      if (alike.length > MOST_TO_LIST && alike[0]?.hiders.length) yield aboutHiders(engine, alike);
      else for (const shadow of alike) yield aboutHidden(engine, shadow, passingHiders(shadow, context, drifted));
    }
  },
);
