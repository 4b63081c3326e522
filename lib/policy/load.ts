import { unique } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { digestOf } from '../findings/identity.ts';
import type { Problem } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import type { Entry } from './entries.ts';
import type { LoadedPack } from './packs/load.ts';

export interface Policies {
  entries: readonly Entry[];
  packs: readonly LoadedPack[];
  /** What keeps a run from being complete, although the other policies can be judged. */
  problems: readonly Problem[];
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
  const { entries, problems } = config.policies.length > 0 ? await loadEntries(config) : { entries: [], problems: [] };
  const names = unique(config.packs).sort(compareText);
  const packs = names.length > 0 ? await (await import('./packs/load.ts')).loadPacks(names, config.targets) : [];
  const content = entries.toSorted((a, b) => compareText(a.id, b.id)).map(({ check, flow }) => check?.entry ?? flow);
  return { entries, packs, problems, hash: digestOf([content, names]) };
}

async function loadEntries({ policies, folder, targets }: Config): Promise<Pick<Policies, 'entries' | 'problems'>> {
  const [{ readPolicyFiles }, { entriesOf }] = await Promise.all([import('./files.ts'), import('./entries.ts')]);
  const files = await readPolicyFiles(policies, folder);
  const entries = await entriesOf(files, targets);
  const ids = new Set(entries.map(({ id }) => id));
  // A bad merge or a failed download leaves such a file, and the findings of what it held would look resolved.
  const emptied = files.filter(
    ({ value: { checks, flows, tests } }) =>
      checks.length + flows.length === 0 && !tests.some(({ policy }) => ids.has(policy)),
  );
  const problems = emptied.map(({ name }) => ({
    message: `The policy file ${name} holds no check or flow. Restore what it held, or remove the file.`,
  }));
  return { entries, problems };
}
