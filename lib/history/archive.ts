import pLimit from 'p-limit';
import type { RunContext } from '../contract/run.ts';
import { daysAfter } from '../dates.ts';
import { DriftwallError, describeError } from '../errors.ts';
import type { Report, RuleRow } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import type { Store } from '../storage/store.ts';
import { advance, withHistory } from './advance.ts';
import type { History } from './formats.ts';
import { readHistory, updateHistory } from './history-file.ts';
import { FIREWALLS_GLOB, reportKey } from './layout.ts';
import type { Observed } from './run-coverage.ts';
import { storeEstate } from './stored-estate.ts';
import { storeFirewall } from './stored-firewall.ts';
import { storedReport, storeLatest, storeReport } from './stored-reports.ts';

const WRITES_AT_ONCE = 8;

const READ_TOO_LATE =
  'The history could not be read while the targets were checked, so drift that state has since recorded may be missing. Run again.';

/** Puts one run into `reports`. It never throws: what cannot be stored is a problem in `report`. */
export class Archive {
  report: Report;
  /** Absent until the run is in the history, and when that cannot be read or written. */
  kept?: { history: History; store: Store };
  readonly #observed: Observed;
  readonly #rules: RuleRow[];
  #store?: Store;

  constructor(observed: Observed, rules: RuleRow[]) {
    this.report = observed.report;
    this.#observed = observed;
    this.#rules = rules;
  }

  async add(location: string, { config, now, openStore }: RunContext): Promise<void> {
    await this.#attempt(async () => {
      const store = await openStore(location, config.folder);
      const earlier = await storedReport(store, this.report.run.id);
      this.#store = store;
      if (!earlier) return this.#addNew(store, daysAfter(now(), -config.keepDays));
      // The step is being run again, and only its deliveries may be outstanding.
      this.report = earlier;
      this.kept = await readHistory(store).then(
        (history) => ({ history, store }),
        () => undefined,
      );
      await this.#write(store);
    });
  }

  /** Adds to the report, and to its stored copies. */
  async note({ warnings, deliveries }: Pick<Report, 'warnings' | 'deliveries'>): Promise<void> {
    const added = warnings.filter(({ message }) => !this.report.warnings.some((known) => known.message === message));
    if (added.length === 0 && !deliveries) return;
    this.report = { ...this.report, warnings: [...this.report.warnings, ...added], ...(deliveries && { deliveries }) };
    if (this.#store && this.report.run.storedAt) await this.#write(this.#store);
  }

  async #addNew(store: Store, keepFrom: Date): Promise<void> {
    await store
      .prune?.(FIREWALLS_GLOB, keepFrom)
      .catch((error) => this.note({ warnings: [{ message: describeError(error) }] }));
    // The history must never point to an estate that is not there.
    const storedEstates = await this.#storeTargets(store);
    await this.#attempt(async () => {
      const history = await updateHistory(store, (before) => advance(before, this.#observed, storedEstates));
      this.report = withHistory(this.report, history);
      this.kept = { history, store };
      if (this.#observed.results.some(({ recalled }) => recalled === null)) throw new DriftwallError(READ_TOO_LATE);
    });
    await this.#write(store);
  }

  /** Gives the names of the targets whose estates are now stored. */
  async #storeTargets(store: Store): Promise<Set<string>> {
    const { run } = this.report;
    const stored = new Set<string>();
    const limit = pLimit(WRITES_AT_ONCE);
    const write = async ({ target, firewall, recalled }: TargetResult): Promise<void> => {
      await Promise.all([
        firewall && storeFirewall(store, run, target.name, firewall),
        recalled && storeEstate(store, run, target, recalled.estate),
      ]);
      if (recalled) stored.add(target.name);
    };
    await this.#attempt(async () => {
      await Promise.all(this.#observed.results.map((result) => limit(write, result)));
    });
    return stored;
  }

  async #write(store: Store): Promise<void> {
    const write = async (): Promise<void> => {
      const storedAt = store.locate(reportKey(this.report.run.id, 'json'));
      const report = { ...this.report, run: { ...this.report.run, storedAt } };
      await storeReport(store, { report, rules: this.#rules });
      this.report = report;
    };
    const isStored = await this.#attempt(write);
    if (!this.#observed.coverage.isWhole) return;
    const { finishedAt } = this.#observed.report.run;
    const isCopied = await this.#attempt(() =>
      storeLatest(store, { report: this.report, rules: this.#rules }, finishedAt),
    );
    // The stored report must show the new problem too.
    if (isStored && !isCopied) await this.#attempt(write);
  }

  async #attempt(step: () => Promise<void>): Promise<boolean> {
    try {
      await step();
      return true;
    } catch (error) {
      const message = describeError(error);
      const others = this.report.problems.filter((problem) => problem.message !== message);
      this.report = { ...this.report, status: 'incomplete', problems: [...others, { message }] };
      return false;
    }
  }
}
