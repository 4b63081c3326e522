import { type Box, box, except, isFilled, within } from './box.ts';
import type { Catalog } from './catalog.ts';
import { type Clause, compareClauses, type Place } from './clause.ts';
import type { Exclusion, Firewall, Rule, Unmodelled } from './model.ts';
import { complement, EVERYTHING, intersect, NOTHING, type Ranges, union } from './ranges.ts';

// Turns a firewall's parts into the clauses that count at one place.

const FIRST = Number.MIN_SAFE_INTEGER;
const ORDERS = {
  'no-workload': [FIRST, 0, 0],
  off: [FIRST, 2, 0],
  excluded: [FIRST, 3, 0],
  unmatched: [Number.MAX_SAFE_INTEGER, 0, 0],
} as const;

const UNMODELLED_ORDERS = { stop: [FIRST, 1, 0], decide: [FIRST, 4, 0] } as const;

function keyOf(kind: Clause['kind'], { id }: Clause['part']): string {
  return `${kind} ${id}`;
}

const KINDS = { rule: ['rule'], exclusion: ['excluded'], firewall: ['no-workload', 'off', 'unmatched'] } as const;

/** The keys of all the clauses that a part can give. */
export function keysOf(part: Clause['part']): string[] {
  if (part.part === 'unmodelled') return ['allow', 'deny'].map((action) => `${keyOf('unmodelled', part)} ${action}`);
  return KINDS[part.part].map((kind) => keyOf(kind, part));
}

/** The packets whose end at this place is among `ends`. */
function at({ point }: Place, ends: Ranges): Box[] {
  return [box(point === 'out' ? { from: ends } : { to: ends })].filter(isFilled);
}

function passage(kind: keyof typeof ORDERS, part: Clause['part'], boxes: readonly Box[]): Clause {
  const key = keyOf(kind, part);
  const order = ORDERS[kind];
  return { key, kind, part, action: 'allow', order, policy: '', maybe: boxes, sure: boxes, conditions: '', doubts: [] };
}

function firewallClauses(firewall: Firewall, place: Place, { line }: Catalog): Clause[] {
  const workloads = union([line.listed, line.latent, line.unlisted]);
  return [
    passage('no-workload', firewall, place.point === 'gateway' ? [] : at(place, complement(workloads))),
    passage('off', firewall, firewall.enabled ? [] : [box({})]),
    passage('unmatched', firewall, [box({})]),
  ];
}

function exclusionClause(exclusion: Exclusion, place: Place, catalog: Catalog): Clause {
  const listed = catalog.endpoints(exclusion);
  const { sure, maybe, doubt } = exclusion.bound ? { ...listed, sure: NOTHING, doubt: exclusion.id } : listed;
  return { ...passage('excluded', exclusion, at(place, maybe)), sure: at(place, sure), doubts: doubt ? [doubt] : [] };
}

/** With both ends on one side of a gateway, nothing says which way a packet crosses it. */
function oneWay(clause: Clause, direction: 'in' | 'out', { inside }: Place): Clause {
  const entering = box({ from: complement(inside), to: inside });
  const leaving = box({ from: inside, to: entering.from });
  const [along, against] = direction === 'in' ? [entering, leaving] : [leaving, entering];
  const doubts = [...clause.doubts, `direction ${direction}`];
  return { ...clause, sure: within(clause.sure, [along]), maybe: except(clause.maybe, [against]), doubts };
}

function ruleClause(rule: Rule, place: Place, catalog: Catalog): Clause {
  const sources = catalog.endpoints(rule.sources);
  const destinations = catalog.endpoints(rule.destinations);
  const services = catalog.services(rule.services);
  const scope = catalog.endpoints(place.point === 'gateway' ? 'any' : rule.appliesTo);
  const family = rule.family ? catalog.line.family[rule.family] : EVERYTHING;
  const boxes = (bound: 'sure' | 'maybe'): Box[] => {
    const inScope = (ends: Ranges): Ranges =>
      bound === 'maybe' ? catalog.line.shared.overlapOf(ends, scope.maybe) : intersect(ends, scope.sure);
    const from = intersect(place.point === 'out' ? inScope(sources[bound]) : sources[bound], family);
    const to = place.point === 'in' ? inScope(destinations[bound]) : destinations[bound];
    return services[bound].map(({ service, sourcePort }) => ({ from, to, service, sourcePort })).filter(isFilled);
  };
  const doubts = [sources, destinations, services, scope].flatMap(({ doubt }, side) =>
    doubt ? `${side} ${doubt}` : [],
  );
  const maybe = boxes('maybe');
  const clause: Clause = {
    key: keyOf('rule', rule),
    kind: 'rule',
    part: rule,
    action: rule.action,
    order: rule.order,
    policy: rule.policy,
    maybe,
    sure: doubts.length > 0 ? boxes('sure') : maybe,
    conditions: rule.conditions?.toSorted().join() ?? '',
    doubts,
    sureSides:
      doubts.length > 1
        ? [services.sure, ...[sources, destinations, scope].map(({ sure }) => [box({ to: sure })])]
        : undefined,
  };
  const isWayUnknown = place.point === 'gateway' && !place.direction;
  return isWayUnknown && rule.direction !== 'both' ? oneWay(clause, rule.direction, place) : clause;
}

/** A clause for each thing that it may do, none of which surely matches. */
function unmodelledClauses(part: Unmodelled, place: Place, catalog: Catalog): Clause[] {
  const { sources = 'any', destinations = 'any', services = 'any', appliesTo = 'any', can } = part;
  const ends = (list: typeof sources): Ranges =>
    list === 'outside' ? catalog.line.outside : catalog.endpoints(list).maybe;
  const traffic = within(catalog.services(services).maybe, [box({ from: ends(sources), to: ends(destinations) })]);
  const boxes = place.point === 'gateway' ? traffic : within(traffic, at(place, ends(appliesTo)));
  return (can === 'stop' ? (['deny'] as const) : (['allow', 'deny'] as const)).map((action) => ({
    key: `${keyOf('unmodelled', part)} ${action}`,
    kind: 'unmodelled',
    part,
    action,
    order: part.order ?? UNMODELLED_ORDERS[can],
    policy: '',
    maybe: boxes,
    sure: boxes,
    conditions: part.name,
    doubts: [],
  }));
}

function countsAt({ enabled, ethernet = false, direction }: Rule, place: Place): boolean {
  const here = place.direction ?? place.point;
  return enabled && ethernet === place.ethernet && (direction === 'both' || here === 'gateway' || direction === here);
}

/** In evaluation order, without those that can match nothing. */
export function clausesAt(place: Place, parts: readonly Clause['part'][], catalog: Catalog): Clause[] {
  const clauses = parts.flatMap((part) => {
    if (part.part === 'firewall') return firewallClauses(part, place, catalog);
    if (part.part === 'exclusion') return place.point === 'gateway' ? [] : exclusionClause(part, place, catalog);
    if (part.part === 'unmodelled') return place.ethernet ? [] : unmodelledClauses(part, place, catalog);
    return countsAt(part, place) ? ruleClause(part, place, catalog) : [];
  });
  return clauses.filter(({ maybe }) => maybe.length > 0).sort(compareClauses);
}
