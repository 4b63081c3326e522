import { randomUUID } from 'node:crypto';
import { unescape as decodeUrl } from 'node:querystring';
import * as z from 'zod';
import { unique } from '../collections.ts';
import type { Config, Target } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import { listSources, openSources } from '../state/listing.ts';
import { matchesSource, stateUri } from '../state/uri.ts';
import type { Deployment } from './deployment.ts';
import { MOST_SETTLE_MINUTES } from './layout.ts';
import { log } from './telemetry.ts';
import type { Burst } from './work-files.ts';

/** Keeps an hour of waiting to a small share of the events that an execution may have. */
const LEAST_LOCK_POLL_SECONDS = 10;

/** EventBridge's "Object Created". */
export const stateWrittenSchema = z.object({
  detail: z.object({ bucket: z.object({ name: z.string() }), object: z.object({ key: z.string() }) }),
});

/** Adds a write to the open burst, whose run is waiting for quiet, or opens one. Events may repeat and race. */
export async function noteStateWrite(
  deployment: Deployment,
  { detail: { bucket, object } }: z.output<typeof stateWrittenSchema>,
): Promise<{ id?: string }> {
  const { config, executions } = deployment;
  // S3 URL-encodes the key in some of its events, and does not document which.
  const uris = unique([object.key, decodeUrl(object.key.replaceAll('+', ' '))]).map(
    (key) => `s3://${bucket.name}/${key}`,
  );
  const targets = targetsFedBy(config, uris).map(({ name }) => name);
  if (targets.length === 0) return {};

  let { id } = await joinBurst(deployment, targets);
  if (!(await executions.start(id, 'state-write'))) {
    ({ id } = await joinBurst(deployment, targets, id));
    await executions.start(id, 'state-write');
  }
  log('INFO', 'State written', { runId: id, state: uris[0], targets });
  return { id };
}

function targetsFedBy({ targets, folder, reports = '' }: Config, uris: readonly string[]): Target[] {
  // A report that lands among the states would otherwise start the next run, and so on for ever.
  const ownFiles = stateUri(reports, folder).replace(/\/*$/, '/');
  const candidates = uris.filter((uri) => !uri.startsWith(ownFiles));
  return targets.filter(({ states }) =>
    states.some((source) => candidates.some((uri) => matchesSource(uri, source, folder))),
  );
}

/** `deadId` is a burst whose run ended before it had closed. Its targets pass to the new one. */
function joinBurst({ work, now }: Deployment, written: readonly string[], deadId?: string): Promise<Burst> {
  return work.burst().update((latest) => {
    const at = now().getTime();
    const open = latest?.isClosed ? undefined : latest;
    const targets = unique([...(open?.targets ?? []), ...written]);
    if (open && open.id !== deadId) return { ...open, targets, lastWrittenAt: at };
    return { id: randomUUID(), targets, firstWrittenAt: at, lastWrittenAt: at };
  });
}

/** How many seconds the run `id` must still wait. At 0, its burst is closed and its targets are stored as its ask. */
export async function settleBurst(deployment: Deployment, id: string): Promise<number> {
  const { config, work, now } = deployment;
  const burst = await work.burst().read();
  if (burst.id !== id || burst.isClosed) return 0;
  if (!config.onStateWrite) throw new DriftwallError('"onStateWrite" was turned off while this run was waiting.');

  const { settleSeconds } = config.onStateWrite;
  const secondsSince = (time: number): number => (now().getTime() - time) / 1000;
  const isPatient = secondsSince(burst.firstWrittenAt) < MOST_SETTLE_MINUTES * 60;
  const targets = config.targets.filter(({ name }) => burst.targets.includes(name));
  const untilQuiet = Math.ceil(settleSeconds - secondsSince(burst.lastWrittenAt));
  if (isPatient && untilQuiet > 0) return untilQuiet;
  const locked = isPatient ? await lockedStates(deployment, targets) : [];
  if (locked.length > 0) {
    log('INFO', 'Waiting for a lock', { runId: id, states: locked });
    return Math.max(settleSeconds, LEAST_LOCK_POLL_SECONDS);
  }

  // The ask goes first, so that this step finds it if it is run again after the burst has closed.
  await work.ask(id).write({ targets: targets.map(({ name }) => name) });
  const isUnchanged = (latest?: Burst): boolean =>
    latest?.targets.length === burst.targets.length && (!isPatient || latest.lastWrittenAt === burst.lastWrittenAt);
  const after = await work
    .burst()
    .update((latest = burst) => (latest.id === id && isUnchanged(latest) ? { ...latest, isClosed: true } : latest));
  return after.id === id && !after.isClosed ? 1 : 0;
}

/** Any lock of a target would leave its run incomplete. One that cannot be seen is left for the scan to report. */
async function lockedStates({ config, environment }: Deployment, targets: readonly Target[]): Promise<string[]> {
  const surroundings = { folder: config.folder, environment };
  const sources = new Map(targets.flatMap(({ states }) => states.map((source) => [JSON.stringify(source), source])));
  const origins = await openSources([...sources.values()], surroundings);
  const { candidates } = await listSources(origins, surroundings);
  for (const { store } of origins) store.close?.();
  return [...candidates.values()].filter(({ lock }) => lock !== undefined).map(({ uri }) => uri);
}
