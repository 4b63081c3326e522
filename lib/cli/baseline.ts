import { Command } from 'commander';
import type { Baseline, BaselineOptions } from '../run/baseline.ts';
import { plural, printable } from '../text.ts';
import { configOption, requestFrom } from './options.ts';
import { progressOn } from './progress.ts';

const MOST_LISTED = 20;

export const baselineCommand = new Command('baseline')
  .description("write waivers for today's findings, so that only what changes from now on is reported")
  .addOption(configOption)
  .option('-t, --target <name...>', 'only these targets')
  .option('--reason <text>', 'why they are waived')
  .option('--expires <date>', 'the last day of the waivers, as YYYY-MM-DD (default: in 90 days)')
  .option('--include-critical', 'waive critical findings too')
  .action(async (options: BaselineOptions & { config: string; target?: string[] }) => {
    const [{ loadConfig }, { writeBaseline }] = await Promise.all([
      import('../config/load.ts'),
      import('../run/baseline.ts'),
    ]);
    const progress = progressOn(process.stderr);
    const context = {
      config: await loadConfig(options.config),
      request: await requestFrom(options),
      ...(await import('../run/world.ts')).realWorld(),
      onProgress: progress.update,
    };
    const baseline = await writeBaseline(context, options).finally(progress.clear);
    process.stdout.write(`${summaryOf(baseline).map(printable).join('\n')}\n`);
  });

function summaryOf({ location, expires, added, leftOut }: Baseline): string[] {
  const outcome =
    added.length > 0
      ? `Added ${plural(added.length, 'waiver')} to ${location}, lasting until ${expires}.`
      : `No waivers were added to ${location}.`;
  if (leftOut.length === 0) return [outcome];
  return [
    outcome,
    `Left out ${plural(leftOut.length, 'critical finding')}. Fix each, or run this again with --include-critical:`,
    ...leftOut.slice(0, MOST_LISTED).map(({ id, target, title }) => `  ${id}  ${target}: ${title}`),
    ...(leftOut.length > MOST_LISTED ? [`  and ${leftOut.length - MOST_LISTED} more`] : []),
  ];
}
