import type { CheckContext, Undecided, Violation } from '../../contract/check.ts';
import { about, firewallCheck, namesOf, objectsBehind, outOfBudget } from '../../contract/firewall-check.ts';
import type { Flow } from '../../findings/schema.ts';
import { box, within } from '../../firewall/box.ts';
import type { Catalog } from '../../firewall/catalog.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import { type Filter, ipStages, verdictOn, withoutBypasses } from '../../firewall/filter.ts';
import type { Endpoints, Exclusion, Rule } from '../../firewall/model.ts';
import { EVERYTHING, intersect, NOTHING, overlaps, type Ranges, subtract, union } from '../../firewall/ranges.ts';
import { ending } from '../../firewall/search.ts';
import { listSome } from '../../text.ts';

/** A firewall that is off, or excludes some workloads. */
interface Bypassed {
  filter: Filter;
  /** As it would be without its bypasses. */
  enforced: Filter;
  rules: readonly Rule[];
  /** Whom each rule singles out, as opposed to covering everyone. */
  guards: readonly { rule: Rule; guarded: Ranges }[];
}

/** A packet that gets through, and that the rules would have denied, to or from the first of `choices` that has one. */
function missedPacket(
  engine: FirewallEngine,
  { filter, enforced }: Bypassed,
  choices: readonly Ranges[] = [EVERYTHING],
): { flows: Flow[]; undecided: boolean } {
  const { firewall, zones, stages } = filter;
  const search = engine.newSearch();
  for (const { ends, stage } of choices.flatMap((ends) => ipStages(enforced).map((stage) => ({ ends, stage })))) {
    const own = box(stage.place.point === 'out' ? { from: ends } : { to: ends });
    const goals = [ending(stage, 'deny'), ...stages.map((one) => ending(one, 'allow'))];
    const packet = search.findBest(within([...zones.fromOutside, ...zones.others], [own]), goals);
    if (!packet) continue;
    const isCertain = verdictOn(stages, packet) === 'allow' && verdictOn(enforced.stages, packet) === 'deny';
    return { flows: [engine.flowOf('allowed', { packet, firewall, decider: undefined, isCertain })], undecided: false };
  }
  return { flows: [], undecided: search.undecided };
}

function* switchedOff(engine: FirewallEngine, bypassed: Bypassed): Generator<Violation | Undecided> {
  const { firewall } = bypassed.filter;
  // What an exclusion lets by would get through with the firewall on, so is no example.
  const { flows, undecided } = missedPacket(engine, {
    ...bypassed,
    enforced: withoutBypasses(bypassed.filter, ['off']),
  });
  const isGateway = firewall.kind === 'gateway';
  if (undecided) yield outOfBudget(`what ${firewall.name} would deny if it were on`, firewall.origin);
  // Many gateways only route, and switching off a firewall that would deny nothing loses nothing.
  if (isGateway && flows.length === 0) return;
  const rules = bypassed.rules.filter(({ role }) => !role);
  yield {
    ...about(firewall),
    involves: objectsBehind(engine, rules),
    severity: 'critical',
    title: isGateway ? `The firewall of gateway ${firewall.name} is off` : 'The distributed firewall is off',
    detail: rules.length > 0 ? `These rules have no effect: ${listSome(namesOf(rules), 5)}.` : undefined,
    fix: 'Switch the firewall on. Check first that its rules allow what is in use: they have not been enforced.',
    flows,
  };
}

function guardsIn({ catalog }: FirewallEngine, rules: readonly Rule[]): Bypassed['guards'] {
  const named = (list: Endpoints): Ranges =>
    list === 'any' || list.negated
      ? NOTHING
      : catalog.endpoints({ groups: list.groups, workloads: list.workloads }).sure;
  return rules.map((rule) => {
    const confined = rule.action === 'deny' ? named(rule.sources) : NOTHING;
    return { rule, guarded: union([named(rule.destinations), named(rule.appliesTo), confined]) };
  });
}

function workloadsIn({ catalog: { line } }: FirewallEngine, set: Ranges): string[] {
  return namesOf([...line.hostsIn(subtract(set, line.shared.byAddress))].flatMap(([, { owners }]) => owners));
}

function fixOf({ name }: Exclusion, isDeclared: boolean, intruders: readonly string[]): string {
  if (intruders.length > 0) return `Undo the drift that put ${listSome(intruders)} in ${name}, which is excluded.`;
  return `Take ${name} off the exclusion list${isDeclared ? ' in the Terraform configuration' : ''}, and allow the traffic that it needs with a rule.`;
}

/** `declared` holds the groups as they would be without drift. */
function* excluded(
  engine: FirewallEngine,
  context: CheckContext,
  { declared, ...bypassed }: Bypassed & { declared: Catalog },
  exclusion: Exclusion,
): Generator<Violation | Undecided> {
  const { sure, maybe } = engine.catalog.endpoints(exclusion);
  const guarding = bypassed.guards.filter(({ guarded }) => overlaps(guarded, sure));
  const guards = guarding.map(({ rule }) => rule);
  const isDeclared = exclusion.origin !== undefined && context.ownersOf(exclusion.origin).length > 0;
  if (guards.length === 0 && (isDeclared || !context.hasAllStates)) return;
  const added = isDeclared ? subtract(sure, declared.endpoints(exclusion).maybe) : NOTHING;
  const protectedOnes = intersect(sure, union(guarding.map(({ guarded }) => guarded)));
  const { flows, undecided } = missedPacket(engine, bypassed, [added, protectedOnes, maybe]);
  if (undecided) yield outOfBudget(`what excluding ${exclusion.name} lets through`, exclusion.origin);
  if (flows.length === 0) return;
  const [workloads, intruders] = [workloadsIn(engine, sure), workloadsIn(engine, added)];
  const who = listSome(workloads) || exclusion.name;
  yield {
    ...about(exclusion),
    involves: objectsBehind(engine, guards),
    severity: (isDeclared && intruders.length === 0) || flows[0]?.certain === false ? 'high' : 'critical',
    title: `${who} ${workloads.length > 1 ? 'are' : 'is'} ${exclusion.wording?.state ?? 'excluded from the firewall'}`,
    detail:
      guards.length > 0
        ? `No rule is enforced there, not even ${listSome(namesOf(guards))}.`
        : 'No rule is enforced there.',
    fix: exclusion.wording?.fix ?? fixOf(exclusion, isDeclared, intruders),
    flows,
    ...(workloads.length > 0 && { workloads }),
    evidence: workloads,
  };
}

export const firewallBypass = firewallCheck(
  'firewall-bypass',
  'A firewall is off, or a workload that its rules protect is excluded from it.',
  function* (engine, context) {
    for (const filter of engine.filters) {
      const { id, enabled } = filter.firewall;
      const exclusions = engine.partsOf('exclusion').filter(({ firewall, builtIn }) => firewall === id && !builtIn);
      if (enabled && exclusions.length === 0) continue;
      const rules = engine
        .partsOf('rule')
        .filter((rule) => rule.firewall === id && rule.enabled && rule.role !== 'plumbing');
      const bypassed = { filter, enforced: withoutBypasses(filter), rules, guards: guardsIn(engine, rules) };
      if (!enabled) yield* switchedOff(engine, bypassed);
      const { catalog: declared } = engine.catalog.patched(context.withoutDrift());
      for (const exclusion of exclusions) yield* excluded(engine, context, { ...bypassed, declared }, exclusion);
    }
  },
);
