import { unique } from '../collections.ts';
import { PLATFORM_KINDS, type PlatformKind } from '../config/kinds.ts';
import type { YamlPath } from '../config/yaml-file.ts';
import type { Platform } from '../contract/platform.ts';
import { loadPlatform } from '../platforms/index.ts';
import { FIREWALL_CHECKS } from './builtin/index.ts';
import type { CelCheck } from './cel/check.ts';
import { DRIFT_CHECKS } from './drift-checks.ts';
import type { ReadPolicyFile } from './files.ts';
import type { FlowPolicy } from './flows.ts';
import { nearest } from './nearest.ts';
import { PACK_CHECKS } from './packs/checks.ts';
import type { CheckEntry } from './schema.ts';
import { type Placement, placementsOn } from './views/index.ts';

interface Identity {
  id: string;
  /** "file:line" */
  source: string;
  /** Empty when it names none. */
  targets: readonly string[];
}

/** One of the users' checks or flows. `kinds` are the platforms that have what it is about. */
export type Entry = Identity & { kinds: readonly PlatformKind[] } & (
    | { check: CelCheck; flow?: never }
    | { flow: FlowPolicy; check?: never }
  );

type Target = { name: string; kind: PlatformKind };

function loadPlatforms(kinds: readonly PlatformKind[]): Promise<Platform[]> {
  return Promise.all(unique(kinds).map(loadPlatform));
}

/** Checks all that the schema cannot, and compiles the checks. Without `targets`, any platform and target will do. */
export async function entriesOf(files: readonly ReadPolicyFile[], targets?: readonly Target[]): Promise<Entry[]> {
  const platforms = await loadPlatforms(targets?.map(({ kind }) => kind) ?? PLATFORM_KINDS);
  const builtIn = [
    ...FIREWALL_CHECKS,
    ...DRIFT_CHECKS,
    ...PACK_CHECKS,
    ...platforms.flatMap(({ checks = [] }) => checks),
  ];
  const taken = new Map(builtIn.map(({ id }) => [id, "one of driftwall's own checks"]));
  const withFirewall = platforms.flatMap(({ kind, firewall }) => (firewall ? kind : []));
  const entries: Entry[] = [];

  const identify = (
    file: ReadPolicyFile,
    at: YamlPath,
    { id, targets: named = [] }: CheckEntry | FlowPolicy,
  ): Identity => {
    const source = `${file.name}:${file.lineOf(at)}`;
    if (taken.has(id)) throw file.fault([...at, 'id'], `${id} is also the id of ${taken.get(id)}. Choose another.`);
    taken.set(id, `the entry at ${source}`);
    const names = targets?.map(({ name }) => name) ?? named;
    const unknown = named.find((name) => !names.includes(name));
    if (unknown) throw file.fault([...at, 'targets'], `no target is named ${unknown}. ${nearest(unknown, names)}`);
    return { id, source, targets: named };
  };

  for (const file of files) {
    for (const [index, entry] of file.value.checks.entries()) {
      const identity = identify(file, ['checks', index], entry);
      const check = await compile(entry, platforms, (key, message) => file.fault(['checks', index, key], message));
      entries.push({ ...identity, check, kinds: check.placements.map(({ platform }) => platform.kind) });
    }
    for (const [index, flow] of file.value.flows.entries()) {
      entries.push({ ...identify(file, ['flows', index], flow), flow, kinds: withFirewall });
    }
  }
  return entries;
}

/** A type that no configured platform has is still no slip of the pen: that check applies nowhere. */
async function compile(
  entry: CheckEntry,
  configured: readonly Platform[],
  fault: (key: string, message: string) => Error,
): Promise<CelCheck> {
  const isOn = ({ view }: Placement): boolean => view.name === entry.on;
  const near = configured.flatMap(placementsOn);
  const placements = near.some(isOn) ? near : (await loadPlatforms(PLATFORM_KINDS)).flatMap(placementsOn);
  if (!placements.some(isOn)) {
    throw fault('on', `unknown type ${entry.on}. ${nearest(entry.on, unique(near.map(({ view }) => view.name)))}`);
  }
  const [{ CelCheck }, { ExpressionFault }] = await Promise.all([
    import('./cel/check.ts'),
    import('./cel/condition.ts'),
  ]);
  try {
    return new CelCheck(entry, placements.filter(isOn));
  } catch (error) {
    throw error instanceof ExpressionFault ? fault(error.key, error.message) : error;
  }
}
