import { Command } from 'commander';
import { describeError } from '../errors.ts';
import { render } from '../report/formats/index.ts';
import { formatOption, type PrintOptions, printResult, writeReport } from './options.ts';

const HTML_REPORT = './driftwall-demo.html';

export const demoCommand = new Command('demo')
  .description('check a built-in NSX-T estate, served on loopback; it needs no account or network')
  .addOption(formatOption)
  .action(async (options: PrintOptions) => {
    const { runDemo } = await import('../demo/run-demo.ts');
    const result = await runDemo();
    await printResult(result, options);
    // Findings are what the demo is for.
    process.exitCode = Number(result.report.status === 'incomplete');
    try {
      await writeReport(HTML_REPORT, await render('html', result));
      process.stderr.write(`The same report as a web page: ${HTML_REPORT}\n`);
    } catch (error) {
      // A folder that cannot be written to is no reason for the demo to fail.
      process.stderr.write(`${describeError(error)}\n`);
    }
  });
