import { type Box, covers, except } from './box.ts';
import type { Catalog } from './catalog.ts';
import { type Clause, clausesAt, compareClauses, compareOrder } from './clause.ts';
import { buildFilter, type Filter, type FilterPart, filterParts } from './filter.ts';
import type { Firewall, ModelPatch } from './model.ts';
import type { Stage } from './stage.ts';

/** A clause that one of two filters has, and the other lacks or has in another form. */
export interface Change {
  side: 'live' | 'undone';
  /** The index of its stage. */
  at: number;
  clause: Clause;
  /** Only here can it make the filters disagree. */
  region: readonly Box[];
}

export interface Comparison {
  firewall: Firewall;
  zones: Filter['zones'];
  live: readonly Stage[];
  undone: readonly Stage[];
  changes: readonly Change[];
}

function sameBoxes(a: readonly Box[], b: readonly Box[]): boolean {
  const isWithin = (inner: readonly Box[], outer: readonly Box[]): boolean =>
    inner.every((one) => outer.some((other) => covers(other, one)));
  return isWithin(a, b) && isWithin(b, a);
}

function sameUnknowns(a: Clause, b: Clause): boolean {
  return a.conditions === b.conditions && a.doubts.join() === b.doubts.join();
}

/** Whatever the unknowns turn out to be, the two match the same packets. */
export function matchAlike(a: Clause, b: Clause): boolean {
  return a === b || (sameUnknowns(a, b) && sameBoxes(a.maybe, b.maybe) && sameBoxes(a.sure, b.sure));
}

/** Where `clause` may act as its `twin` in the other filter does not. */
function regionOf(clause: Clause, twin: Clause | undefined): readonly Box[] {
  if (twin?.action !== clause.action || compareOrder(clause, twin) !== 0) return clause.maybe;
  if (matchAlike(clause, twin)) return [];
  // With doubts on two sides, one side can change without moving either bound.
  if (!sameUnknowns(clause, twin) || clause.doubts.length > 1) return clause.maybe;
  const surely = clause.doubts.length > 0 ? except(clause.sure, twin.sure) : [];
  return [...surely, ...except(clause.maybe, twin.maybe)];
}

function compare(
  filter: Filter,
  before: readonly FilterPart[],
  after: readonly FilterPart[],
  live: Catalog,
  undone: Catalog,
): Comparison {
  const changes: Change[] = [];
  const stages = filter.stages.map((stage, at) => {
    const removed = clausesAt(stage.place, before, live).flatMap(({ key }) => stage.clause(key) ?? []);
    const added = clausesAt(stage.place, after, undone);
    const patched = stage.patched(removed, added);
    const note = (side: Change['side'], clause: Clause, other: Stage): void => {
      const region = regionOf(clause, other.clause(clause.key));
      if (region.length > 0) changes.push({ side, at, clause, region });
    };
    for (const clause of removed) note('live', clause, patched);
    for (const clause of added) note('undone', clause, stage);
    return patched;
  });
  changes.sort((a, b) => a.at - b.at || compareClauses(a.clause, b.clause));
  return { firewall: filter.firewall, zones: filter.zones, live: filter.stages, undone: stages, changes };
}

function identify({ part, id }: FilterPart): string {
  return `${part} ${id}`;
}

/** Each firewall that a patch touches, before and after. It costs as much as the rules that the patch reaches. */
export function comparisonsFor(
  patch: ModelPatch,
  live: Catalog,
  filterOf: (id: string) => Filter | undefined,
): Comparison[] {
  const { catalog: undone, affected } = live.patched(patch);
  const [removed, added, reached] = [patch.removed, patch.added, affected].map(filterParts);
  const ids = new Set([removed, added, reached].flatMap((parts) => [...(parts?.keys() ?? [])]));
  return [...ids].sort().flatMap((id) => {
    const gone = removed?.get(id) ?? [];
    const goneNames = new Set(gone.map(identify));
    const kept = (reached?.get(id) ?? []).filter((part) => !goneNames.has(identify(part)));
    const before = [...gone, ...kept];
    const after = [...(added?.get(id) ?? []), ...kept];
    let filter = filterOf(id);
    const undoneFirewall = after.find((part) => part.part === 'firewall');
    if (undoneFirewall ? filter : !goneNames.has(`firewall ${id}`))
      return filter ? compare(filter, before, after, live, undone) : [];
    // Only one side has the firewall. Nothing crosses an absent gateway; an absent distributed firewall is as one that is off.
    const firewall = filter?.firewall ?? undoneFirewall;
    if (firewall?.kind !== 'distributed') return [];
    const off = { ...firewall, enabled: false };
    (filter ? after : before).push(off);
    filter ??= buildFilter(off, [off], live);
    return compare(filter, before, after, live, undone);
  });
}
