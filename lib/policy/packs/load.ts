import type { PackName } from '../../config/kinds.ts';
import type { Target } from '../../config/schema.ts';
import { DriftwallError } from '../../errors.ts';
import { loadPlatform } from '../../platforms/index.ts';
import { CelCheck } from '../cel/check.ts';
import { placementsOn } from '../views/index.ts';
import { PACK_CHECKS } from './checks.ts';
import { nsxStig } from './nsx-stig.ts';
import type { Pack, PackCheck } from './pack.ts';
import { pciDss } from './pci-dss.ts';
import { vsphereStig } from './vsphere-stig.ts';

export const PACKS: Record<PackName, Pack> = { 'nsx-stig': nsxStig, 'vsphere-stig': vsphereStig, 'pci-dss': pciDss };

export interface LoadedPack {
  name: PackName;
  pack: Pack;
  /** The pack checks that its controls name, compiled for its configured platforms. */
  checks: { definition: PackCheck; check: CelCheck }[];
}

export function loadPacks(names: readonly PackName[], targets: readonly Pick<Target, 'kind'>[]): Promise<LoadedPack[]> {
  return Promise.all(names.map((name) => loadPack(name, targets)));
}

async function loadPack(name: PackName, targets: readonly Pick<Target, 'kind'>[]): Promise<LoadedPack> {
  const pack = PACKS[name];
  const kinds = pack.kinds.filter((kind) => targets.some((target) => target.kind === kind));
  if (kinds.length === 0) {
    throw new DriftwallError(
      `The pack ${name} is for ${pack.kinds.join(', ')} targets, and there is none. Take it out of "packs".`,
    );
  }
  const placements = (await Promise.all(kinds.map(loadPlatform))).flatMap(placementsOn);
  const named = PACK_CHECKS.filter(({ id }) => pack.controls.some(({ checks }) => checks?.includes(id)));
  const checks = named.flatMap((definition) => {
    const candidates = placements.filter(({ view }) => definition.on.includes(view.name));
    if (candidates.length === 0) return [];
    return { definition, check: new CelCheck({ ...definition, on: definition.on.join() }, candidates) };
  });
  return { name, pack, checks };
}
