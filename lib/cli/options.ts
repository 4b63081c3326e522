import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Config } from '../config/schema.ts';
import type { RunRequest } from '../contract/run.ts';
import { DriftwallError, errorCode } from '../errors.ts';
import type { Report, RunResult } from '../findings/schema.ts';
import { isAtLeast, SEVERITIES, type Severity } from '../findings/severity.ts';
import { FORMATS, type Format, render } from '../report/formats/index.ts';

export interface PrintOptions {
  format: Format;
  output?: { format: Format; file: string }[];
  failOn?: Severity;
  all?: boolean;
}

export interface CheckOptions extends PrintOptions {
  config: string;
  target?: string[];
  state?: string[];
  team?: string[];
  plan?: string;
}

export const configOption = new Option('-c, --config <file>', 'the configuration').default('driftwall.yaml');

export const reportsOption = new Option('--reports <location>', 'where the runs are stored, in place of "reports"');

/** A deployed stack stores its runs in a bucket of its own, which the configuration need not name. */
export async function configWithReports({
  config: file,
  reports,
}: {
  config: string;
  reports?: string;
}): Promise<Config> {
  const config = await (await import('../config/load.ts')).loadConfig(file);
  return reports ? { ...config, reports: /^s3:/i.test(reports) ? reports : resolve(reports) } : config;
}

export const formatOption = choiceOption('-f, --format <format>', 'what to print', FORMATS).default('text');

export const allOption = new Option('--all', 'show everything in full, with nothing folded');

const outputOption = new Option('-o, --output <format=file...>', 'also write the report to these files').argParser(
  (argument, earlier: PrintOptions['output'] = []) => {
    const [, format = '', file] = /^([^=]*)=(.+)$/.exec(argument) ?? [];
    if (!file) throw new InvalidArgumentError('Expected FORMAT=FILE, such as html=report.html.');
    return [...earlier, { format: choose(format, FORMATS), file }];
  },
);

/** An option that takes one of `choices`, in any letter case. */
export function choiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((argument) => choose(argument, choices));
}

function choose<Choice extends string>(argument: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => each === argument.toLowerCase());
  if (choice) return choice;
  throw new InvalidArgumentError(`Allowed choices are ${choices.join(', ')}.`);
}

export function withCheckOptions(command: Command): Command {
  return withReportOptions(command).option(
    '-p, --plan <file>',
    'after an apply, its plan as JSON: what that creates must be in state. To judge a plan, see "preview"',
  );
}

/** Which targets and teams a report is about, and how it is printed. */
export function withReportOptions(command: Command): Command {
  return command
    .addOption(configOption)
    .option('-t, --target <name...>', 'check only these targets')
    .option('-s, --state <uri...>', 'report only what involves these states, and send no digest')
    .option('--team <name...>', "report only these teams' findings, and send no digest")
    .addOption(formatOption)
    .addOption(outputOption)
    .addOption(allOption)
    .addOption(
      choiceOption('--fail-on <severity>', 'exit 2 for a finding this bad or worse', SEVERITIES).default('low'),
    );
}

export async function requestFrom({ target, state, team, plan }: Partial<CheckOptions>): Promise<RunRequest> {
  const [{ readPlan }, { stateUri }] = await Promise.all([import('../state/plan.ts'), import('../state/uri.ts')]);
  const startedAt = new Date().toISOString();
  return {
    id: `${startedAt.replace(/[-:]|\.\d+/g, '')}-${randomBytes(4).toString('hex')}`,
    startedAt,
    targets: target,
    states: state?.map((argument) => stateUri(argument, process.cwd())),
    teams: team,
    ...(plan !== undefined && (await readPlan(plan))),
  };
}

/** Prints the report, writes the files asked for, and sets the exit code. */
export async function printResult(
  result: RunResult,
  { format, output = [], failOn = 'low', all }: PrintOptions,
): Promise<void> {
  const colour = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(await render(format, result, { colour, all }));
  for (const { format, file } of output) await writeReport(file, await render(format, result, { all }));
  process.exitCode = exitCodeOf(result.report, failOn);
}

export async function writeReport(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    throw new DriftwallError(`Could not write ${file} (${errorCode(error)}). Check the path and its permissions.`);
  }
}

/** As `terraform plan -detailed-exitcode`. */
function exitCodeOf({ status, findings }: Report, failOn: Severity): number {
  if (status === 'incomplete') return 1;
  return findings.some(({ severity, waived }) => !waived && isAtLeast(severity, failOn)) ? 2 : 0;
}
