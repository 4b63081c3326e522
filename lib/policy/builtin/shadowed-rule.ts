import { groupBy } from '../../collections.ts';
import type { CheckContext, Violation } from '../../contract/check.ts';
import {
  about,
  firewallCheck,
  namesOf,
  objectsBehind,
  outOfBudget,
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

/** The hiders that may not stay as they are, so that the rule will be needed again. */
function passingHiders({ rule, hiders }: Shadow, context: CheckContext, drifted: ReadonlySet<Part>): Rule[] {
  const isManaged = ({ origin }: Rule): boolean => origin !== undefined && context.ownersOf(origin).length > 0;
  return hiders.filter((hider) => {
    if (hider.role) return false;
    const allowsAll = hider.action === 'allow' && hider.sources === 'any' && hider.services === 'any';
    return allowsAll || (isManaged(rule) && (drifted.has(hider) || !isManaged(hider)));
  });
}

function judge(shadow: Shadow, passing: readonly Rule[]): Pick<Violation, 'title' | 'fix'> {
  const { name, action } = shadow.rule;
  const against = listSome(namesOf(opponentsOf(shadow)));
  const keep =
    passing.length > 0 && `Keep ${name}: it is needed once ${listSome(namesOf(passing))} is undone or narrowed.`;
  if (!against) {
    const title = `Rule ${name} is redundant: its traffic is already decided the same way by ${listSome(namesOf(shadow.hiders))}`;
    return { title, fix: keep ? `${keep} Review what hides it.` : `Remove ${name}. No traffic changes.` };
  }
  return {
    title: `Rule ${name} never ${{ allow: 'allows', deny: 'denies', jump: 'skips' }[action]} anything: it is hidden by ${against}`,
    fix: keep
      ? `${keep} Review what hides it.`
      : `Move ${name} above ${against}, or narrow what hides it. If it is no longer wanted, remove it.`,
  };
}

function aboutHidden(engine: FirewallEngine, shadow: Shadow, passing: readonly Rule[]): Violation {
  const { rule, hiders } = shadow;
  const described = hiders.map((hider) => `${hider.name} (${hider.action}, in ${policyNameOf(engine, hider)})`);
  return {
    ...about(rule),
    ...judge(shadow, passing),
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
    title: `${others.length > 0 ? `Rules ${who} hide` : `Rule ${who} hides`} ${hidden.length} rules that would decide ${how}`,
    detail: `No packet reaches ${listSome(namesOf(hidden), 8)}.`,
    fix: `Narrow, move down or remove ${who}. Keep the hidden rules: they are needed once that is done.`,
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
