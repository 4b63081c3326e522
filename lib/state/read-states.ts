import pLimit from 'p-limit';
import type { StateSource } from '../config/schema.ts';
import { describeError } from '../errors.ts';
import { NotAState, parseState } from './formats/parse-state.ts';
import { MOST_BYTES, tooLarge } from './json.ts';
import { type Candidate, listSources, type OpenSource, openSources, type Surroundings } from './listing.ts';
import { describeLock } from './lock.ts';
import { checkDeadline } from './stores/time-limit.ts';
import type { State, StateProblem } from './types.ts';

const READS_AT_ONCE = 16;

/** Larger states are read one at a time, so that memory holds the text of only one. */
const LARGE_BYTES = 8 * 2 ** 20;

const UNCONFIRMED = 'The state could not be listed again, so it may have changed during the run. Run again.';

export interface ReadOptions extends Surroundings {
  /** Resources of other types are dropped as each state is parsed. */
  keep(type: string): boolean;
  /** Also reads the states that are locked, into `locked`. They are problems all the same. */
  readsLocked?: boolean;
}

export interface StatesRead {
  states: State[];
  problems: StateProblem[];
  /** Those of the problems that are a pattern which matches no state. */
  unmatched: StateProblem[];
  /** As the last apply left them. One that is under way may have changed the platform since. */
  locked: State[];
  /** Lists the sources again, and names each state that was rewritten, locked, removed or added since it was read. */
  changedSinceRead(): Promise<StateProblem[]>;
}

/** With neither a state nor a problem, the file was something else and is passed over. */
interface Outcome {
  candidate: Candidate;
  state?: State;
  locked?: State;
  problem?: StateProblem;
}

/** Finds and reads every state of the sources. Whatever goes wrong with one is a problem, and costs only that one. */
export async function readStates(sources: readonly StateSource[], options: ReadOptions): Promise<StatesRead> {
  const origins = await openSources(sources, options);
  const close = (): void => {
    for (const { store } of origins) store.close?.();
  };
  const { candidates, failures } = await listSources(origins, options);
  const outcomes = await readAll([...candidates.values()], options).finally(close);
  const listed = origins.filter((origin) => !failures.has(origin));
  const matched = new Set(
    outcomes.flatMap(({ candidate, state, problem }) => (state || problem ? candidate.origins : [])),
  );
  const unmatched = listed.filter((origin) => !matched.has(origin)).map(matchesNothing);
  return {
    states: outcomes.flatMap(({ state }) => state ?? []),
    locked: outcomes.flatMap(({ locked }) => locked ?? []),
    problems: [...failures.values(), ...unmatched, ...outcomes.flatMap(({ problem }) => problem ?? [])],
    unmatched,
    changedSinceRead: () => findChanges(listed, outcomes, options).finally(close),
  };
}

function matchesNothing({ source }: OpenSource): StateProblem {
  const cure = source.exclude?.length ? 'Check the path and "exclude".' : 'Check the path.';
  return { state: source.uri, message: `No state matches ${source.uri}. ${cure}` };
}

function readAll(candidates: readonly Candidate[], options: ReadOptions): Promise<Outcome[]> {
  const [small, large] = [pLimit(READS_AT_ONCE), pLimit(1)];
  return Promise.all(
    candidates.map((candidate) => (candidate.size > LARGE_BYTES ? large : small)(readOne, candidate, options)),
  );
}

async function readOne(candidate: Candidate, options: ReadOptions): Promise<Outcome> {
  const { uri, lock } = candidate;
  if (lock === undefined) return readContent(candidate, options);
  const locked = options.readsLocked ? (await readContent(candidate, options)).state : undefined;
  return { candidate, locked, problem: { state: uri, message: describeLock(lock) } };
}

async function readContent(candidate: Candidate, { keep, deadline }: ReadOptions): Promise<Outcome> {
  const { uri, origins } = candidate;
  const passphrases = async (): Promise<string[]> =>
    (origins.find(({ source }) => source.passphrase) ?? origins[0])?.passphrases() ?? [];
  let bytes: Uint8Array | undefined;
  try {
    checkDeadline(deadline);
    if (candidate.size > MOST_BYTES) throw tooLarge();
    bytes = await candidate.read();
    return { candidate, state: await parseState(bytes, uri, { keep, passphrases }) };
  } catch (error) {
    // Bytes of another size are not the file that was listed, but perhaps a proxy's page or half a write.
    if (error instanceof NotAState && !candidate.isNamed && bytes?.length === candidate.size) return { candidate };
    return { candidate, problem: { state: uri, message: describeError(error) } };
  }
}

async function findChanges(
  origins: readonly OpenSource[],
  outcomes: readonly Outcome[],
  options: ReadOptions,
): Promise<StateProblem[]> {
  const { candidates, failures } = await listSources(origins, options);
  const changes = [...failures.values()];
  for (const { candidate, state, problem } of outcomes) {
    const now = candidates.get(candidate.identity);
    const isUnlisted = !now && candidate.origins.some((origin) => failures.has(origin));
    const message = state && (isUnlisted ? UNCONFIRMED : describeChange(candidate, now));
    if (message) changes.push({ state: candidate.uri, message });
    if (state || problem || !describeChange(candidate, now)) candidates.delete(candidate.identity);
  }
  // What is left is new, or was no state before. Only its content tells whether it is one now.
  const arrivals = await readAll([...candidates.values()], { ...options, keep: () => false });
  for (const { state, problem } of arrivals) {
    if (problem) changes.push(problem);
    if (state) changes.push({ state: state.uri, message: 'The state appeared during the run. Run again.' });
  }
  return changes;
}

function describeChange(before: Candidate, now: Candidate | undefined): string | undefined {
  if (!now) return 'The state was removed during the run. Run again.';
  if (now.lock !== undefined) return describeLock(now.lock);
  return now.version === before.version ? undefined : 'The state was rewritten during the run. Run again.';
}
