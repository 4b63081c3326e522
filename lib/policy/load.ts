import { unique } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { digestOf } from '../findings/identity.ts';
import { compareText } from '../text.ts';
import type { Entry } from './entries.ts';
import type { LoadedPack } from './packs/load.ts';

export interface Policies {
  entries: readonly Entry[];
  packs: readonly LoadedPack[];
  /** Changes with what the policies say, and not with their comments, order, tests or file names. */
  hash: string;
}

const loaded = new WeakMap<Config, Promise<Policies>>();

/** The users' policies and the packs, read once for each configuration. It throws, naming file and line, on a fault. */
export function loadPolicies(config: Config): Promise<Policies> {
  const policies = loaded.get(config) ?? load(config);
  loaded.set(config, policies);
  return policies;
}

async function load(config: Config): Promise<Policies> {
  const entries = config.policies.length > 0 ? await loadEntries(config) : [];
  const names = unique(config.packs).sort(compareText);
  const packs = names.length > 0 ? await (await import('./packs/load.ts')).loadPacks(names, config.targets) : [];
  const content = entries.toSorted((a, b) => compareText(a.id, b.id)).map(({ check, flow }) => check?.entry ?? flow);
  return { entries, packs, hash: digestOf([content, names]) };
}

async function loadEntries({ policies, folder, targets }: Config): Promise<Entry[]> {
  const [{ readPolicyFiles }, { entriesOf }] = await Promise.all([import('./files.ts'), import('./entries.ts')]);
  return entriesOf(await readPolicyFiles(policies, folder), targets);
}
