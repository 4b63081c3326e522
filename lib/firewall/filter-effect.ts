import type { Flow } from '../findings/schema.ts';
import { type Box, within } from './box.ts';
import type { Catalog } from './catalog.ts';
import {
  allowingSide,
  breadthOf,
  type ChangedPart,
  goalsFor,
  isSurelyDenied,
  letThrough,
  liveDecider,
} from './changed-parts.ts';
import type { Cause, FlowKind, Shift } from './effect.ts';
import { type Example, flowOf } from './example.ts';
import { verdictOn } from './filter.ts';
import type { Search } from './search.ts';

function exampleIn(
  zone: readonly Box[],
  { filter, clauses }: ChangedPart,
  shift: Shift,
  search: Search,
): Example | undefined {
  const [allowing, denying] =
    allowingSide(shift) === 'live' ? [filter.live, filter.undone] : [filter.undone, filter.live];
  let doubtful: Example | undefined;
  for (const changed of clauses) {
    const goals = goalsFor(filter, changed, shift);
    if (!goals) continue;
    const elsewhere = allowing.filter((_, at) => at !== changed.at).map((stage) => letThrough(stage, shift));
    const packet = search.findBest(within(zone, changed.region), [...goals, ...elsewhere]);
    if (!packet) continue;
    const isCertain = verdictOn(allowing, packet) === 'allow' && isSurelyDenied(denying, packet, shift);
    const example = {
      packet,
      firewall: filter.firewall,
      decider: liveDecider(filter, changed, packet, shift),
      isCertain,
    };
    if (isCertain) return example;
    doubtful ??= example;
  }
  return doubtful;
}

/** A changed rule, exclusion or firewall, with its firewall judged by itself. */
export function causeInFilter(catalog: Catalog, changed: ChangedPart): Cause {
  const { fromOutside, others, doubtful, future } = changed.filter.zones;
  const zones = { inbound: fromOutside, stopped: [], opened: others, closed: [...others, ...fromOutside] };
  return {
    id: changed.id,
    breadth: breadthOf(changed),
    flows(wanted, opening, search) {
      const found = new Map<FlowKind, Flow>();
      const shiftOf = (kind: FlowKind): Shift => (kind === 'closed' ? kind : opening);
      for (const kind of wanted) {
        const example = exampleIn(zones[kind], changed, shiftOf(kind), search);
        if (example) found.set(kind, flowOf(catalog, shiftOf(kind), example));
      }
      // Traffic that the firewall may not see is tried only where nothing else was found.
      for (const kind of ['opened', 'closed'] as const) {
        if (found.has(kind) || (kind === 'opened' ? found.has('inbound') : !wanted.includes(kind))) continue;
        const example = exampleIn(doubtful, changed, shiftOf(kind), search);
        const flow = example && flowOf(catalog, shiftOf(kind), { ...example, isCertain: false });
        if (flow) found.set(kind === 'opened' && flow.between?.from === 'outside' ? 'inbound' : kind, flow);
      }
      return [...found];
    },
    shifts: (shift, limits, search) =>
      exampleIn(within([...fromOutside, ...others, ...doubtful], limits), changed, shift, search) !== undefined,
    opensWith: (event, search) => exampleIn(future[event], changed, 'opened', search) !== undefined,
  };
}
