import type { Catalog } from './catalog.ts';
import { changedPartsIn } from './changed-parts.ts';
import type { Cause } from './effect.ts';
import { causeInFilter } from './filter-effect.ts';
import type { Firewalls } from './firewalls.ts';
import { patchedFilters, type WholePatch } from './patched-filter.ts';
import { isPathPart, Layout } from './paths/layout.ts';
import { causesInLayout } from './paths/route-effect.ts';
import { causeOnPaths } from './paths/rule-effect.ts';
import type { World } from './paths/world.ts';

/** Each part that a patch changes, ready to be asked what it opens. Without `world`, each firewall is judged by itself. */
export function causesIn(patch: WholePatch, catalog: Catalog, firewalls: Firewalls, world: World | undefined): Cause[] {
  const filters = patchedFilters(patch, firewalls);
  const changed = filters.flatMap(changedPartsIn);
  if (!world) return changed.map((one) => causeInFilter(catalog, one));

  const base = world.layout;
  const [removed, added] = [patch.removed.filter(isPathPart), patch.added.filter(isPathPart)];
  const layout = removed.length + added.length > 0 ? new Layout(added, patch.catalog, { base, removed }) : base;
  const liveStages = filters.map(({ firewall, live }) => ({ firewall, stages: live }));
  const undoneStages = filters.map(({ undoneFirewall, undone }) => ({ firewall: undoneFirewall, stages: undone }));
  const worlds = { live: world.with(base, liveStages), undone: world.with(layout, undoneStages) };
  const inRules = changed.map((one) => {
    const alone = causeInFilter(catalog, one);
    const isOnPaths = one.filter.firewall.kind === 'distributed' || one.filter.live[0]?.place.direction;
    return isOnPaths ? { ...alone, ...causeOnPaths(worlds, one) } : alone;
  });
  return [...inRules, ...causesInLayout(worlds, removed, added)];
}
