// Which differences answer for a flow that was found by comparing two whole firewalls.
import { isDeepStrictEqual } from 'node:util';
import { append, groupBy, unique } from '../collections.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import type { Flow } from '../findings/schema.ts';
import type { Effect } from '../firewall/engine.ts';
import type { Part } from '../firewall/model.ts';
import { stringsIn } from '../json.ts';
import type { LiveFirewall, TrafficEffect } from './traffic.ts';
import type { Difference } from './types.ts';

/** For the id of a deciding part, the differences that may answer for it, the likeliest first. */
export function suspects<D extends Difference>(
  differences: readonly D[],
  alone: ReadonlyMap<D, TrafficEffect>,
  { translation }: LiveFirewall,
): (id: string) => D[][] {
  const own = groupBy(differences, ({ before, after }) => refId((after ?? before) as LiveObject));
  const touching = new Map<string, D[]>();
  const parts = groupBy(translation.model, ({ id }) => id);
  for (const difference of differences) {
    const { removed, added } = alone.get(difference)?.patch ?? translation.patchFor(difference.undo);
    for (const part of added) append(parts, part.id, part);
    for (const id of unique([...removed, ...added].map((part) => part.id))) append(touching, id, difference);
  }
  // No flow may go untold, so the last resort is every difference.
  const lastResorts = [[...alone.keys()], [...differences]];
  return (id) => {
    const names = new Set([id]);
    for (const name of names) for (const used of parts.get(name)?.flatMap(idsIn) ?? []) names.add(used);
    const itself = (parts.get(id) ?? []).flatMap(({ origin }) => (origin && own.get(refId(origin))) ?? []);
    const named = unique([...names].flatMap((name) => touching.get(name) ?? []));
    return [unique(itself), named.filter((one) => alone.has(one)), named, ...lastResorts];
  };
}

function idsIn(part: Part): string[] {
  if (part.part === 'rule') return stringsIn([part.sources, part.destinations, part.services, part.appliesTo]);
  if (part.part === 'service') return stringsIn(part.services);
  return part.part === 'group' || part.part === 'exclusion' ? stringsIn([part.groups, part.workloads]) : [];
}

/** A flow goes to the differences that give that very packet alone, or else a like one, or else to the likeliest. */
export function shares<D>(joint: Effect, ranks: readonly D[][], alone: ReadonlyMap<D, Effect>): Map<D, Flow[]> {
  const [itself = [], named = []] = ranks;
  const likeliest = ranks.find(({ length }) => length > 0) ?? [];
  const near = unique([...itself, ...named, ...likeliest]);
  const shared = new Map<D, Flow[]>(joint.flows.length === 0 ? likeliest.map((one) => [one, []]) : []);
  for (const flow of joint.flows) {
    const giving = (isAlike: (other: Flow) => boolean): D[] =>
      near.filter((one) => alone.get(one)?.flows.some(isAlike));
    const takers = [
      giving((other) => isDeepStrictEqual(other, flow)),
      giving(({ effect, rule }) => effect === flow.effect && rule === flow.rule),
      likeliest,
    ].find(({ length }) => length > 0);
    for (const one of takers ?? []) append(shared, one, flow);
  }
  return shared;
}
