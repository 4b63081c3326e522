import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { DEFAULT_STACK_NAME } from '../config/stack.ts';
import type { GateAddress } from '../lambda/gate-client.ts';
import { gateFunctionName } from '../lambda/layout.ts';
import { whoWasTold } from '../notify/told.ts';
import { printable } from '../text.ts';
import { type CheckOptions, printResult, requestFrom, withCheckOptions } from './options.ts';
import { progressOn } from './progress.ts';

interface InvokeOptions extends CheckOptions {
  function?: string;
}

export const invokeCommand = withCheckOptions(new Command('invoke'))
  .description('run the check in the deployed stack, and wait for its verdict')
  .option('--function <name>', 'the name or ARN of the function to call (default: "stack.name" and "-invoke")')
  .action(async (options: InvokeOptions, command: Command) => {
    const { runInStack } = await import('../lambda/gate-client.ts');
    const address = await addressOf(options, command.getOptionValueSource('config') === 'default');
    const request = await requestFrom(options);
    const progress = progressOn(process.stderr);
    progress.update(address.functionName, `waiting for run ${request.id}`);
    const result = await runInStack(address, request).finally(progress.clear);
    await printResult(result, options);
    // JSON has the same in `deliveries`. Any other format but text is a file, which one more line would spoil.
    const stream = options.format === 'text' ? process.stdout : process.stderr;
    const { deliveries } = result.report;
    if (deliveries && options.format !== 'json') stream.write(`${printable(whoWasTold(deliveries))}\n`);
  });

/** A team's pipeline need not have the configuration: the stack has its own copy. */
async function addressOf(options: InvokeOptions, isConfigOptional: boolean): Promise<GateAddress> {
  const { loadConfig } = await import('../config/load.ts');
  const config = isConfigOptional && !existsSync(options.config) ? undefined : await loadConfig(options.config);
  const { name = DEFAULT_STACK_NAME, region } = config?.stack ?? {};
  return { functionName: options.function ?? gateFunctionName(name), region };
}
