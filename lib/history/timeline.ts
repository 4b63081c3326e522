import pLimit from 'p-limit';
import type { Config } from '../config/schema.ts';
import { momentOf } from '../dates.ts';
import { DriftwallError } from '../errors.ts';
import type { OpenStore } from '../storage/open.ts';
import type { Store } from '../storage/store.ts';
import type { RunSummary } from './formats.ts';
import { readHistory } from './history-file.ts';
import { RUNS_PREFIX, segment } from './layout.ts';
import { summaryOf } from './run-summary.ts';
import { reportInFolder } from './stored-reports.ts';

const READS_AT_ONCE = 8;

export interface StoredRun extends RunSummary {
  id: string;
}

/** The runs that are stored under `reports`. */
export class Timeline {
  readonly store: Store;
  /** Oldest first. */
  readonly runs: readonly StoredRun[];

  constructor(store: Store, runs: readonly StoredRun[]) {
    this.store = store;
    this.runs = runs.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
  }

  /** The runs that `when` may mean, latest first: one id, or all at or before a date, a time or `latest`. */
  upTo(when: string): StoredRun[] {
    const named = this.runs.find(({ id }) => id.toLowerCase() === when.trim().toLowerCase());
    if (named) return [named];
    const [first] = this.runs;
    if (!first) throw new DriftwallError(`No run is stored at ${this.store.locate('')}.`);
    const moment = /^\s*latest\s*$/i.test(when) ? Number.POSITIVE_INFINITY : momentOf(when)?.getTime();
    if (moment === undefined) {
      throw new DriftwallError(
        `There is no run ${when}. Give an id from "driftwall runs", "latest", or a date or time such as 2027-01-04 or 2027-01-04T14:30Z.`,
      );
    }
    const earlier = this.runs.filter(({ at }) => Date.parse(at) <= moment).reverse();
    if (earlier.length > 0) return earlier;
    throw new DriftwallError(`No run is stored at or before ${when}. The first is ${first.id}, of ${first.at}.`);
  }

  /** The latest of those runs for which `read` finds something. A run may have left a target out, or failed to read it. */
  async find<T>(when: string, read: (run: StoredRun) => Promise<T | undefined>): Promise<[StoredRun, T] | undefined> {
    for (const run of this.upTo(when)) {
      const found = await read(run);
      if (found) return [run, found];
    }
    return undefined;
  }
}

/** The history sums up recent runs. Any other run's own report is read. */
export async function openTimeline({ reports, folder }: Config, openStore: OpenStore): Promise<Timeline> {
  if (!reports) {
    throw new DriftwallError(
      'Past runs are kept only where "reports" is set. Set it, or --reports, to where they are.',
    );
  }
  const store = await openStore(reports, folder);
  const [history, folders] = await Promise.all([readHistory(store), store.folders(RUNS_PREFIX)]);
  const known = new Map(history.runs.map(({ id, summary }) => [segment(id), summary && { id, ...summary }]));
  const limit = pLimit(READS_AT_ONCE);
  const fromReport = async (name: string): Promise<StoredRun | undefined> => {
    const report = await reportInFolder(store, name);
    return report && { id: report.run.id, ...summaryOf(report) };
  };
  const runs = await Promise.all(folders.map((name) => known.get(name) ?? limit(fromReport, name)));
  return new Timeline(
    store,
    runs.filter((run) => run !== undefined),
  );
}
