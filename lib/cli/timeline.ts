import { Command } from 'commander';
import type { Config } from '../config/schema.ts';
import { problemText } from '../findings/phrases.ts';
import type { Timeline } from '../history/timeline.ts';
import { printable } from '../text.ts';
import { allOption, choiceOption, configOption, configWithReports, reportsOption } from './options.ts';

interface TimelineOptions {
  config: string;
  reports?: string;
  format: 'text' | 'json' | 'markdown';
}

interface DiffOptions extends TimelineOptions {
  since: string;
  until: string;
  target?: string[];
  all?: boolean;
}

async function open(options: TimelineOptions): Promise<[Config, Timeline]> {
  const [config, { openTimeline }, { openStore }] = await Promise.all([
    configWithReports(options),
    import('../history/timeline.ts'),
    import('../storage/open.ts'),
  ]);
  return [config, await openTimeline(config, openStore)];
}

const json = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

export const runsCommand = new Command('runs')
  .description('list the stored runs, oldest first')
  .addOption(configOption)
  .addOption(reportsOption)
  .addOption(choiceOption('-f, --format <format>', 'what to print', ['text', 'json']).default('text'))
  .action(async (options: TimelineOptions) => {
    const [[, { runs }], { runsText }] = await Promise.all([open(options), import('./timeline-text.ts')]);
    process.stdout.write(options.format === 'json' ? json({ runs }) : runsText(runs));
  });

export const diffCommand = new Command('diff')
  .description('show what changed between two stored runs, and what that opened')
  .addOption(configOption)
  .addOption(reportsOption)
  .requiredOption('--since <when>', "a run's id, latest, or a date or time: the last run at or before it")
  .option('--until <when>', 'as --since', 'latest')
  .option('-t, --target <name...>', 'only these targets')
  .addOption(choiceOption('-f, --format <format>', 'what to print', ['text', 'json', 'markdown']).default('text'))
  .addOption(allOption)
  .action(async (options: DiffOptions) => {
    const { since, until, target, format, all } = options;
    const [[config, timeline], { diffRuns }, { diffText }] = await Promise.all([
      open(options),
      import('../run/diff-runs.ts'),
      import('./timeline-text.ts'),
    ]);
    const diff = await diffRuns(config, timeline, { since, until, targets: target });
    const colour = process.stdout.isTTY && process.stdout.hasColors();
    process.stdout.write(format === 'json' ? json(diff) : await diffText(format, diff, { colour, all }));
    for (const problem of diff.problems) process.stderr.write(`${printable(problemText(problem))}\n`);
    process.exitCode = diff.problems.length > 0 ? 1 : 0;
  });
