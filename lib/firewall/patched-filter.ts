import { unique } from '../collections.ts';
import { type Box, covers, except } from './box.ts';
import type { Catalog } from './catalog.ts';
import { type Clause, compareClauses, compareOrder, ruleOf } from './clause.ts';
import { clausesAt, keysOf } from './clauses-at.ts';
import { type Filter, type FilterPart, filterParts } from './filter.ts';
import type { Firewalls } from './firewalls.ts';
import type { Firewall, ModelPatch, Part } from './model.ts';
import type { Stage } from './stage.ts';

/** A clause that one of two filters has, and the other lacks or has in another form. */
export interface ChangedClause {
  side: 'live' | 'undone';
  /** The index of its stage. */
  at: number;
  clause: Clause;
  /** Only here can it make the filters disagree. */
  region: readonly Box[];
}

/** One firewall as it is live, and as it would be with a patch. */
export interface PatchedFilter {
  firewall: Firewall;
  undoneFirewall: Firewall;
  zones: Filter['zones'];
  live: readonly Stage[];
  undone: readonly Stage[];
  changes: readonly ChangedClause[];
}

function sameBoxes(a: readonly Box[], b: readonly Box[]): boolean {
  const isWithin = (inner: readonly Box[], outer: readonly Box[]): boolean =>
    inner.every((one) => outer.some((other) => covers(other, one)));
  return isWithin(a, b) && isWithin(b, a);
}

function sameDoubts(a: Clause, b: Clause): boolean {
  return a.doubts.join() === b.doubts.join();
}

/** Whether `other` must match a packet that `clause` matches, when these conditions are known to hold for it. */
export function implies(clause: Clause, other: Clause, holding: readonly string[]): boolean {
  const isLeftToHold = (condition: string): boolean => !holding.includes(condition);
  return !ruleOf(other)?.conditions?.some(isLeftToHold) && matchAlike(clause, other);
}

/** Conditions aside, the two match the same packets, whatever the unknowns turn out to be. */
function matchAlike(a: Clause, b: Clause): boolean {
  if (a === b) return true;
  const sameSides = (a.sureSides ?? []).every((side, at) => sameBoxes(side, b.sureSides?.[at] ?? []));
  return sameDoubts(a, b) && sameSides && sameBoxes(a.maybe, b.maybe) && sameBoxes(a.sure, b.sure);
}

/** Where `clause` may act otherwise than its `twin`, the clause with the same key on the other side of the patch. */
function regionOf(clause: Clause, twin: Clause | undefined): readonly Box[] {
  if (twin?.action !== clause.action || compareOrder(clause, twin) !== 0) return clause.maybe;
  if (clause.conditions !== twin.conditions || !sameDoubts(clause, twin)) return clause.maybe;
  // With unknown sources and unknown destinations, `sure` stays empty and `maybe` stays full whichever of them changes.
  if (clause.doubts.length > 1) return matchAlike(clause, twin) ? [] : clause.maybe;
  const surely = clause.doubts.length > 0 ? except(clause.sure, twin.sure) : [];
  return [...surely, ...except(clause.maybe, twin.maybe)];
}

/** `filter`, and what it becomes when the parts `before` give way to the parts `after`. */
function compare(
  filter: Filter,
  before: readonly FilterPart[],
  after: readonly FilterPart[],
  undone: Catalog,
): PatchedFilter {
  const keys = unique(before.flatMap(keysOf));
  const changes: ChangedClause[] = [];
  const stages = filter.stages.map((stage, at) => {
    const removed = keys.flatMap((key) => stage.clause(key) ?? []);
    const added = clausesAt(stage.place, after, undone);
    const patched = stage.patched(removed, added);
    const note = (side: ChangedClause['side'], clause: Clause, other: Stage): void => {
      const region = regionOf(clause, other.clause(clause.key));
      if (region.length > 0) changes.push({ side, at, clause, region });
    };
    for (const clause of removed) note('live', clause, patched);
    for (const clause of added) note('undone', clause, stage);
    return patched;
  });
  changes.sort((a, b) => a.at - b.at || compareClauses(a.clause, b.clause));
  const { firewall, zones } = filter;
  return {
    firewall,
    undoneFirewall: firewallAmong(after) ?? firewall,
    zones,
    live: filter.stages,
    undone: stages,
    changes,
  };
}

function identityOf(part: Part): string {
  return `${part.part} ${part.id} ${'firewall' in part ? part.firewall : ''}`;
}

function firewallAmong(parts: readonly FilterPart[]): Firewall | undefined {
  return parts.find((part) => part.part === 'firewall');
}

/** A patch that also holds, on both of its sides, the parts whose meaning it changes: the rules that name its groups. */
export interface WholePatch extends ModelPatch {
  /** As the patch leaves it. */
  catalog: Catalog;
}

export function widened(patch: ModelPatch, live: Catalog): WholePatch {
  const { catalog, affected } = live.patched(patch);
  const gone = new Set(patch.removed.map(identityOf));
  const kept = affected.filter((part) => !gone.has(identityOf(part)));
  return { removed: [...patch.removed, ...kept], added: [...patch.added, ...kept], catalog };
}

/** Each firewall that a patch touches, before and after. It costs as much as the rules that the patch reaches. */
export function patchedFilters({ removed, added, catalog }: WholePatch, live: Firewalls): PatchedFilter[] {
  const [befores, afters] = [filterParts(removed), filterParts(added)];
  return unique([...befores.keys(), ...afters.keys()])
    .sort()
    .flatMap((id) => {
      const [filter, before = [], after = []] = [live.onPaths(id), befores.get(id), afters.get(id)];
      if (filter && (firewallAmong(after) || !firewallAmong(before))) return compare(filter, before, after, catalog);
      const firewall = filter?.firewall ?? firewallAmong(after);
      if (!firewall) return [];
      // One side lacks the firewall, which lets through what one that is off does.
      const off = { ...firewall, enabled: false, absent: true };
      const patched = filter
        ? compare(filter, before, [...after, off], catalog)
        : compare(live.missing(off), [...before, off], after, catalog);
      // Without paths, a gateway's firewall stands for the gateway, and nothing crosses one that is not there.
      const isJudgedAlone = firewall.kind === 'gateway' && !patched.live[0]?.place.direction;
      return isJudgedAlone ? { ...patched, changes: [] } : patched;
    });
}
