import type { Environment } from '../config/credentials.ts';
import type { StateSource } from '../config/schema.ts';
import { describeError } from '../errors.ts';
import { compareText } from '../text.ts';
import { findPassphrases } from './passphrase.ts';
import type { Listed, StateBackend } from './stores/backend.ts';
import { localStore } from './stores/local.ts';
import { checkDeadline } from './stores/time-limit.ts';
import type { StateProblem } from './types.ts';
import { s3Scope, stateUri } from './uri.ts';

export interface Surroundings {
  /** Where relative paths start. */
  folder: string;
  environment: Environment;
  deadline?: AbortSignal;
}

export interface OpenSource {
  source: StateSource;
  store: StateBackend;
  passphrases(): Promise<string[]>;
}

/** A file, however many sources match it. */
export interface Candidate extends Listed {
  origins: OpenSource[];
  /** A source names it in full, so it cannot be passed over. */
  isNamed: boolean;
}

export interface Listing {
  /** By identity, in the order of their `uri`. */
  candidates: Map<string, Candidate>;
  failures: Map<OpenSource, StateProblem>;
}

export async function openSources(
  sources: readonly StateSource[],
  { folder, environment, deadline }: Surroundings,
): Promise<OpenSource[]> {
  const s3Store = sources.some(s3Scope) ? (await import('./stores/s3.ts')).s3Stores(deadline) : undefined;
  return sources.map((source) => {
    const scope = s3Scope(source);
    const store = scope && s3Store ? s3Store(source, scope) : localStore(source, folder);
    let passphrases: Promise<string[]> | undefined;
    return { source, store, passphrases: () => (passphrases ??= findPassphrases(source, environment)) };
  });
}

export async function listSources(
  origins: readonly OpenSource[],
  { folder, deadline }: Surroundings,
): Promise<Listing> {
  const listings = await Promise.allSettled(
    origins.map(async ({ store }) => {
      checkDeadline(deadline);
      return withoutBackups(await store.list());
    }),
  );
  const failures: Listing['failures'] = new Map();
  const candidates: Listing['candidates'] = new Map();
  for (const [index, origin] of origins.entries()) {
    const listing = listings[index];
    if (listing?.status !== 'fulfilled') {
      failures.set(origin, { state: origin.source.uri, message: describeError(listing?.reason) });
      continue;
    }
    const named = stateUri(origin.source.uri, folder);
    for (const listed of listing.value) {
      const candidate = candidates.get(listed.identity) ?? { ...listed, origins: [], isNamed: false };
      candidate.origins.push(origin);
      candidate.lock ??= listed.lock;
      candidate.isNamed ||= stateUri(listed.uri, folder) === named;
      candidates.set(listed.identity, candidate);
    }
  }
  return { candidates: new Map([...candidates].sort(([, a], [, b]) => compareText(a.uri, b.uri))), failures };
}

/** Where keys have no extension, only the state beside it tells `web.backup` from a state of that name. */
function withoutBackups(files: readonly Listed[]): Listed[] {
  const uris = new Set(files.map(({ uri }) => uri));
  return files.filter(({ uri }) => !uri.endsWith('.backup') || !uris.has(uri.replace(/(?:\.\d+)?\.backup$/, '')));
}
