import { unique } from '../collections.ts';
import { PLATFORM_KINDS } from '../config/kinds.ts';
import { targetNamed } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import type { EstateChange, Problem } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import { changesBetweenRecords } from '../history/estate-diff.ts';
import { storedEstate } from '../history/stored-estate.ts';
import type { StoredRun, Timeline } from '../history/timeline.ts';
import { loadPlatform } from '../platforms/index.ts';
import { compareText, listSome } from '../text.ts';

export interface DiffRequest {
  since: string;
  until: string;
  targets?: readonly string[];
}

type End = Pick<StoredRun, 'id' | 'at'>;

export interface Diff {
  /** For each target, the two runs that were compared. */
  compared: { target: string; since: End; until: End }[];
  /** Worst first. */
  changes: EstateChange[];
  /** What keeps the answer from being whole. */
  problems: Problem[];
}

/** What changed between two stored runs. It reads no manager and no state. */
export async function diffRuns(config: Config, timeline: Timeline, request: DiffRequest): Promise<Diff> {
  const { since, until, targets } = request;
  const [[first], [last]] = [timeline.upTo(since), timeline.upTo(until)];
  if (first && last && Date.parse(first.at) > Date.parse(last.at)) {
    throw new DriftwallError(`--since is run ${first.id}, which is later than run ${last.id} of --until. Swap them.`);
  }
  const diff: Diff = { compared: [], changes: [], problems: [] };
  const chosen = targets?.length ? unique(targets).map((name) => targetNamed(config, name)) : config.targets;
  for (const { name: target } of chosen) {
    const [earlier, later] = await Promise.all(
      [since, until].map((when) => timeline.find(when, ({ id }) => storedEstate(timeline.store, id, target))),
    );
    const kind = PLATFORM_KINDS.find((each) => each === earlier?.[1].kind && each === later?.[1].kind);
    if (!earlier || !later || !kind) {
      const message = `No estate is stored for ${earlier ? until : since}. Version 0.1 stored none, a run that cannot read the target stores none, and each is kept for ${config.keepDays} days.`;
      diff.problems.push({ target, message });
      continue;
    }
    const platform = await loadPlatform(kind);
    const ends = [earlier, later].map(([{ id, at }]) => ({ id, at })) as [End, End];
    diff.compared.push({ target, since: ends[0], until: ends[1] });
    diff.changes = diff.changes.concat(
      changesBetweenRecords(earlier[1], later[1], { target, platform, internal: config.internal }),
    );
    for (const [{ id }, { unread }] of [earlier, later]) {
      if (unread.length === 0) continue;
      diff.problems.push({
        target,
        message: `Run ${id} could not read every ${listSome(unread)}, so changes to those may be missing.`,
      });
    }
    // An estate from before the day asked for would answer another question.
    if (last && ends[1].id !== last.id && !last.narrowedTo) {
      diff.problems.push({
        target,
        message: `Run ${last.id} could not read it, so changes after run ${ends[1].id} are not shown.`,
      });
    }
  }
  diff.changes.sort(
    (a, b) =>
      compareSeverity(a.severity, b.severity) || compareText(a.target, b.target) || compareText(a.title, b.title),
  );
  return diff;
}
