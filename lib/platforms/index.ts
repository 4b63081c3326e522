import type { PlatformKind } from '../config/kinds.ts';
import type { Platform } from '../contract/platform.ts';

// Loaded on demand, so that a run pays only for the platforms that it reads.
const LOADERS: Record<PlatformKind, () => Promise<{ platform: Platform }>> = {
  'nsx-t': () => import('./nsx-t/index.ts'),
  'nsx-v': () => import('./nsx-v/index.ts'),
  vsphere: () => import('./vsphere/index.ts'),
  vcd: () => import('./vcd/index.ts'),
  vra: () => import('./vra/index.ts'),
  kubernetes: () => import('./kubernetes/index.ts'),
};

export async function loadPlatform(kind: PlatformKind): Promise<Platform> {
  return (await LOADERS[kind]()).platform;
}
