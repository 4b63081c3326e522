import type { Report, RunResult } from '../findings/schema.ts';
import { render } from '../report/formats/index.ts';
import type { Store } from '../storage/store.ts';
import { parseReport } from './formats.ts';
import { latestKey, RUNS_PREFIX, reportKey, segment } from './layout.ts';
import { isOvertaken } from './overtaken.ts';

export function storedReport(store: Store, runId: string): Promise<Report | undefined> {
  return reportInFolder(store, segment(runId));
}

export async function reportInFolder(store: Store, folder: string): Promise<Report | undefined> {
  const key = `${RUNS_PREFIX}${folder}/report.json`;
  const bytes = await store.get(key);
  return bytes && parseReport(bytes, store.locate(key));
}

/** Where a person should go to read a stored report. */
export function readableLocation({ run }: Report): string | undefined {
  return run.storedAt?.replace(/json$/, 'html');
}

/** The JSON goes last, because a run whose JSON is there counts as stored. */
export async function storeReport(store: Store, result: RunResult): Promise<void> {
  for (const format of ['html', 'json'] as const) {
    await store.put(reportKey(result.report.run.id, format), await render(format, result));
  }
}

/** Copies the report to a fixed place, unless that of a later run is there. `finishedAt` is this attempt's. */
export async function storeLatest(store: Store, result: RunResult, finishedAt: string): Promise<void> {
  const key = latestKey('json');
  const json = await render('json', result);
  let isLatest = true;
  await store.update(key, (bytes) => {
    const current = bytes && parseReport(bytes, store.locate(key));
    isLatest = !isOvertaken({ ...result.report.run, finishedAt }, current?.run.startedAt);
    return isLatest ? json : undefined;
  });
  if (isLatest) await store.put(latestKey('html'), await render('html', result));
}
