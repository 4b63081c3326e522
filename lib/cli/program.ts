import { Command } from 'commander';
import { describeError, errorCode } from '../errors.ts';
import { printable } from '../text.ts';
import { traceTo } from '../trace.ts';
import { VERSION } from '../version.ts';
import { baselineCommand } from './baseline.ts';
import { checkCommand } from './check.ts';
import { demoCommand } from './demo.ts';
import { initCommand } from './init.ts';
import { invokeCommand } from './invoke.ts';
import { policyCommand } from './policy.ts';
import { previewCommand } from './preview.ts';
import { reachCommand } from './reach.ts';
import { diffCommand, runsCommand } from './timeline.ts';

const EXIT_CODES = `
Exit codes: 0 nothing to report, 2 findings, 1 misuse or something could not be read.`;

export async function main(argv: readonly string[]): Promise<void> {
  const program = new Command('driftwall')
    .description("Finds what changed behind Terraform's back, and which traffic that let in.")
    .version(VERSION)
    .addHelpText('after', EXIT_CODES)
    .addCommand(demoCommand)
    .addCommand(initCommand)
    .addCommand(checkCommand)
    .addCommand(invokeCommand)
    .addCommand(previewCommand)
    .addCommand(reachCommand)
    .addCommand(runsCommand)
    .addCommand(diffCommand)
    .addCommand(policyCommand)
    .addCommand(baselineCommand);
  offerVerbose(program);

  // The AWS SDK is bundled at one version, so its notice about later ones gives a user nothing to do.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  // A reader that stops early, such as `head`, must not change the verdict.
  process.stdout.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') process.exit(1);
  });
  try {
    await program.parseAsync(argv);
  } catch (error) {
    process.stderr.write(`${describeError(error).split('\n').map(printable).join('\n')}\n`);
    process.exitCode = 1;
  }
}

/** Gives a command, and every one below it, the option `--verbose`. */
function offerVerbose(command: Command): void {
  // On a terminal, the line of progress is wiped first.
  const start = process.stderr.isTTY ? '\r\u001B[K' : '';
  command
    .option('--verbose', 'show each request, and the stack of an unexpected error, on standard error')
    .on('option:verbose', () => traceTo((line) => process.stderr.write(`${start}${printable(line)}\n`)));
  for (const below of command.commands) offerVerbose(below);
}
