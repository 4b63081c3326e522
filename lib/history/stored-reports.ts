import { type Format, render } from '../report/formats/index.ts';
import type { Report } from '../report/schema.ts';
import type { RunResult } from '../run/types.ts';
import type { Store } from '../storage/store.ts';
import { parseReport } from './formats.ts';
import { latestKey, reportKey } from './layout.ts';
import { isOvertaken } from './overtaken.ts';

/** Stored beside the JSON, for people. A digest links to the first. */
const READABLE_FORMATS: readonly Format[] = ['html'];

export async function storedReport(store: Store, runId: string): Promise<Report | undefined> {
  const key = reportKey(runId, 'json');
  const bytes = await store.get(key);
  return bytes && parseReport(bytes, store.locate(key));
}

/** Where a person should go to read a stored report. */
export function readableLocation({ run }: Report): string | undefined {
  return run.storedAt?.replace(/json$/, READABLE_FORMATS[0] ?? 'json');
}

/** The JSON goes last, because a run whose JSON is there counts as stored. */
export async function storeReport(store: Store, result: RunResult): Promise<void> {
  for (const format of [...READABLE_FORMATS, 'json' as const]) {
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
  for (const format of isLatest ? READABLE_FORMATS : [])
    await store.put(latestKey(format), await render(format, result));
}
