import { audiencesOf } from '../config/notify.ts';
import type { RunContext } from '../contract/run.ts';
import type { RunResult } from '../findings/schema.ts';
import { advance } from '../history/advance.ts';
import { Archive } from '../history/archive.ts';
import { EMPTY_HISTORY } from '../history/history-file.ts';
import type { TargetResult } from '../judge/result.ts';
import { assemble } from './assemble.ts';

/**
 * Makes the report, stores it and sends the digests. A failed store or delivery is noted in the report, and never
 * thrown. Run again with the same id, it gives the stored report and sends only what did not arrive.
 */
export async function finishRun(context: RunContext, results: TargetResult[]): Promise<RunResult> {
  const { config, request } = context;
  const observed = await assemble(context, results);
  const rules = observed.results.flatMap((result) => result.rules);
  const archive = new Archive(observed, rules);
  if (config.reports) await archive.add(config.reports, context);

  if (audiencesOf(config).length > 0 && !request.states?.length && !request.teams?.length) {
    const { deliver } = await import('../notify/deliver.ts');
    const { report, kept } = archive;
    await archive.note(await deliver(context, report, kept?.history ?? advance(EMPTY_HISTORY, observed), kept?.store));
  }
  return { report: archive.report, rules };
}
