import { type Box, box, within } from '../../firewall/box.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import { type Filter, ipStages, verdictOn, withoutBypasses } from '../../firewall/filter.ts';
import type { Exclusion, Rule } from '../../firewall/model.ts';
import { overlaps, type Ranges } from '../../firewall/ranges.ts';
import { ending } from '../../firewall/search.ts';
import type { Flow } from '../../report/schema.ts';
import { listSome } from '../../text.ts';
import type { CheckContext, Undecided, Violation } from '../check.ts';
import { about, firewallCheck, namesOf, objectsBehind, outOfBudget } from '../firewall-check.ts';

/** A packet to or from `ends` that gets through, and that the rules would have denied. */
function missedPacket(engine: FirewallEngine, filter: Filter, ends?: Ranges): { flows: Flow[]; undecided: boolean } {
  const { firewall, zones, stages } = filter;
  const enforced = withoutBypasses(filter);
  const search = engine.newSearch();
  for (const stage of ipStages(enforced)) {
    const own: Box = box(stage.place.point === 'out' ? { from: ends } : { to: ends });
    const goals = [ending(stage, 'deny'), ...stages.map((one) => ending(one, 'allow'))];
    const packet = search.findBest(within([...zones.fromOutside, ...zones.others], [own]), goals);
    if (!packet) continue;
    const isCertain = verdictOn(stages, packet) === 'allow' && verdictOn(enforced.stages, packet) === 'deny';
    return { flows: [engine.flowOf('allowed', { packet, firewall, decider: undefined, isCertain })], undecided: false };
  }
  return { flows: [], undecided: search.undecided };
}

function* switchedOff(engine: FirewallEngine, filter: Filter): Generator<Violation | Undecided> {
  const { firewall } = filter;
  const { flows, undecided } = missedPacket(engine, filter);
  const isGateway = firewall.kind === 'gateway';
  if (undecided) yield outOfBudget(`what ${firewall.name} would deny if it were on`, firewall.origin);
  // Many gateways only route, and switching off a firewall that would deny nothing loses nothing.
  if (isGateway && flows.length === 0) return;
  const rules = engine.partsOf('rule').filter((rule) => rule.firewall === firewall.id && rule.enabled && !rule.role);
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

/** The rules written to guard these workloads, as opposed to those that cover everyone. */
function guardsOf(engine: FirewallEngine, { firewall }: Exclusion, excluded: Ranges): Rule[] {
  const names = (list: Rule['appliesTo']): boolean =>
    list !== 'any' &&
    !list.negated &&
    !!(list.groups?.length || list.workloads?.length) &&
    overlaps(engine.catalog.endpoints(list).sure, excluded);
  return engine
    .partsOf('rule')
    .filter((rule) => rule.firewall === firewall && rule.enabled && rule.role !== 'plumbing')
    .filter((rule) => names(rule.destinations) || names(rule.appliesTo));
}

function* excluded(
  engine: FirewallEngine,
  context: CheckContext,
  filter: Filter,
  exclusion: Exclusion,
): Generator<Violation | Undecided> {
  const { sure, maybe } = engine.catalog.endpoints(exclusion);
  const guards = guardsOf(engine, exclusion, sure);
  const isDeclared = exclusion.origin !== undefined && context.ownersOf(exclusion.origin).length > 0;
  if (guards.length === 0 && (isDeclared || !context.hasAllStates)) return;
  const { flows, undecided } = missedPacket(engine, filter, maybe);
  if (undecided) yield outOfBudget(`what excluding ${exclusion.name} lets through`, exclusion.origin);
  if (flows.length === 0) return;
  const workloads = namesOf([...engine.catalog.line.hostsIn(sure)].flatMap(([, { owners }]) => owners));
  const who = listSome(workloads) || exclusion.name;
  yield {
    ...about(exclusion),
    involves: objectsBehind(engine, guards),
    severity: isDeclared || flows[0]?.certain === false ? 'high' : 'critical',
    title: `${who} ${workloads.length > 1 ? 'are' : 'is'} excluded from the firewall`,
    detail:
      guards.length > 0
        ? `No rule is enforced there, not even ${listSome(namesOf(guards))}.`
        : 'No rule is enforced there.',
    fix: `Take ${exclusion.name} off the exclusion list, and allow the traffic that it needs with a rule.`,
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
      if (!filter.firewall.enabled) yield* switchedOff(engine, filter);
      for (const exclusion of engine.partsOf('exclusion')) {
        if (exclusion.firewall === filter.firewall.id && !exclusion.builtIn)
          yield* excluded(engine, context, filter, exclusion);
      }
    }
  },
);
