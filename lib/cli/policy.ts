import { Command } from 'commander';
import type { TestResult } from '../policy/testing/run-tests.ts';
import { plural, printable } from '../text.ts';
import { configOption } from './options.ts';

const testCommand = new Command('test')
  .description('run the tests in policy files against their inline examples, with no manager')
  .argument('[files...]', "policy files, or folders of them (default: the configuration's policies)")
  .addOption(configOption)
  .addHelpText('after', '\nExit codes: 0 all passed, 2 a test failed, 1 a bad file or no tests.')
  .action(async (files: string[], options: { config: string }) => {
    const [{ loadConfig }, { runPolicyTests }] = await Promise.all([
      import('../config/load.ts'),
      import('../policy/testing/run-tests.ts'),
    ]);
    const { policies, folder } = files.length > 0 ? { policies: files, folder: '.' } : await loadConfig(options.config);
    const { results, untested } = await runPolicyTests(policies, folder);
    const failed = results.filter(({ faults }) => faults.length > 0).length;
    const lines = [
      ...results.flatMap(linesOf),
      '',
      ...(untested.length > 0 ? [`Without a test: ${untested.join(', ')}.`] : []),
      `${plural(results.length, 'test')}: ${results.length - failed} passed, ${failed} failed.`,
    ];
    process.stdout.write(`${lines.map(printable).join('\n')}\n`);
    process.exitCode = failed > 0 ? 2 : 0;
  });

export const policyCommand = new Command('policy').description('work with policy files').addCommand(testCommand);

function linesOf({ policy, name, source, faults }: TestResult): string[] {
  if (faults.length === 0) return [`ok    ${policy}: ${name}`];
  return [`FAIL  ${policy}: ${name} (${source})`, ...faults.map((fault) => `        ${fault}`)];
}
