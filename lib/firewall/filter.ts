import { groupBy } from '../collections.ts';
import type { Packet } from './box.ts';
import type { Catalog } from './catalog.ts';
import type { Clause, Place } from './clause.ts';
import { clausesAt } from './clauses-at.ts';
import type { Firewall, Part } from './model.ts';
import { NOTHING } from './ranges.ts';
import { Stage } from './stage.ts';
import { type Zones, zonesOf } from './zones.ts';

/** One firewall, ready to judge packets. */
export interface Filter {
  firewall: Firewall;
  zones: Zones;
  /** The destination's come before the source's, and IP before Ethernet: the order in which they tell a person most. */
  stages: readonly [Stage, ...Stage[]];
}

export type FilterPart = Clause['part'];

/** By the id of their firewall. */
export function filterParts(parts: readonly Part[]): Map<string, FilterPart[]> {
  const relevant = parts.filter(
    (part) =>
      part.part === 'firewall' || part.part === 'rule' || part.part === 'exclusion' || part.part === 'unmodelled',
  );
  return groupBy(relevant, (part) => (part.part === 'firewall' ? part.id : part.firewall));
}

function filterAt(places: readonly Place[], parts: readonly FilterPart[], catalog: Catalog): Filter['stages'] {
  return places.map((place) => new Stage(place, clausesAt(place, parts, catalog))) as [Stage, ...Stage[]];
}

/** A firewall as it is judged by itself. `behind` is what the model's paths put behind a gateway. */
export function buildFilter(
  firewall: Firewall,
  parts: readonly FilterPart[],
  catalog: Catalog,
  behind = NOTHING,
): Filter {
  const zones = zonesOf(catalog.line, firewall, behind);
  const points = firewall.kind === 'gateway' ? (['gateway'] as const) : (['in', 'out'] as const);
  const places = [false, true].flatMap((ethernet) =>
    points.map((point) => ({ point, ethernet, inside: zones.inside })),
  );
  return { firewall, zones, stages: filterAt(places, parts, catalog) };
}

/** A gateway's firewall as a step of a path, which says which way the packet crosses: a stage for each direction. */
export function directedFilter(filter: Filter, parts: readonly FilterPart[], catalog: Catalog): Filter {
  const places = (['in', 'out'] as const).map((direction) => ({ ...filter.stages[0].place, direction }));
  return { ...filter, stages: filterAt(places, parts, catalog) };
}

export function ipStages({ stages }: Filter): Stage[] {
  return stages.filter(({ place }) => !place.ethernet);
}

/** The filter as it would be if it were switched on and excluded nothing, or without only one of those. */
export function withoutBypasses(filter: Filter, kinds: readonly Clause['kind'][] = ['off', 'excluded']): Filter {
  const isBypass = ({ kind }: Clause): boolean => kinds.includes(kind);
  const stages = filter.stages.map((stage) => stage.patched(stage.clauses.filter(isBypass), []));
  return { ...filter, stages: stages as [Stage, ...Stage[]] };
}

export function verdictOn(stages: readonly Stage[], packet: Packet): 'allow' | 'deny' | 'may' {
  const deciders = stages.map((stage) => stage.decidersOf(packet));
  if (deciders.some((clauses) => clauses.every(({ action }) => action === 'deny'))) return 'deny';
  return deciders.flat().every(({ action }) => action === 'allow') ? 'allow' : 'may';
}
