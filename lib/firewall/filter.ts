import { groupBy } from '../collections.ts';
import type { Packet } from './box.ts';
import type { Catalog } from './catalog.ts';
import { type Clause, clausesAt } from './clause.ts';
import type { Firewall, Part } from './model.ts';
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

export function buildFilter(firewall: Firewall, parts: readonly FilterPart[], catalog: Catalog): Filter {
  const zones = zonesOf(catalog.line, firewall);
  const points = firewall.kind === 'gateway' ? (['gateway'] as const) : (['in', 'out'] as const);
  const places = [false, true].flatMap((ethernet) =>
    points.map((point) => ({ point, ethernet, inside: zones.inside })),
  );
  const stages = places.map((place) => new Stage(place, clausesAt(place, parts, catalog)));
  return { firewall, zones, stages: stages as [Stage, ...Stage[]] };
}

export function ipStages({ stages }: Filter): Stage[] {
  return stages.filter(({ place }) => !place.ethernet);
}

/** The filter as it would be if it were switched on and excluded nothing. */
export function withoutBypasses(filter: Filter): Filter {
  const isBypass = ({ kind }: Clause): boolean => kind === 'off' || kind === 'excluded';
  const stages = filter.stages.map((stage) => stage.patched(stage.clauses.filter(isBypass), []));
  return { ...filter, stages: stages as [Stage, ...Stage[]] };
}

export function verdictOn(stages: readonly Stage[], packet: Packet): 'allow' | 'deny' | 'may' {
  const deciders = stages.map((stage) => stage.decidersOf(packet));
  if (deciders.some((clauses) => clauses.every(({ action }) => action === 'deny'))) return 'deny';
  return deciders.flat().every(({ action }) => action === 'allow') ? 'allow' : 'may';
}
