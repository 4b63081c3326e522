import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import { DEFAULT_STACK_NAME } from '../config/stack.ts';
import type { RunRequest } from '../contract/run.ts';
import type { RunResult } from '../findings/schema.ts';
import type { GateAddress } from '../lambda/gate-client.ts';
import { gateFunctionName } from '../lambda/layout.ts';
import { whoWasTold } from '../notify/told.ts';
import { printable } from '../text.ts';
import { type CheckOptions, printResult, requestFrom, withCheckOptions } from './options.ts';
import { progressOn } from './progress.ts';

export interface InvokeOptions extends CheckOptions {
  function?: string;
}

export const functionOption = new Option(
  '--function <name>',
  'the name or ARN of the function to call (default: "stack.name" and "-invoke")',
);

export const invokeCommand = withCheckOptions(new Command('invoke'))
  .description('run the check in the deployed stack, and wait for its verdict')
  .addOption(functionOption)
  .action(async (options: InvokeOptions, command: Command) => {
    const result = await invokeStack(await requestFrom(options), options, command);
    await printResult(result, options);
    // JSON has the same in `deliveries`. Any other format but text is a file, which one more line would spoil.
    const stream = options.format === 'text' ? process.stdout : process.stderr;
    const { deliveries } = result.report;
    if (deliveries && options.format !== 'json') stream.write(`${printable(whoWasTold(deliveries))}\n`);
  });

export async function invokeStack(request: RunRequest, options: InvokeOptions, command: Command): Promise<RunResult> {
  const { runInStack } = await import('../lambda/gate-client.ts');
  const address = await addressOf(options, command.getOptionValueSource('config') === 'default');
  const progress = progressOn(process.stderr);
  progress.update(address.functionName, `waiting for run ${request.id}`);
  return runInStack(address, request).finally(progress.clear);
}

/** A team's pipeline need not have the configuration: the stack has its own copy. */
async function addressOf(options: InvokeOptions, isConfigOptional: boolean): Promise<GateAddress> {
  const { loadConfig } = await import('../config/load.ts');
  const config = isConfigOptional && !existsSync(options.config) ? undefined : await loadConfig(options.config);
  const { name = DEFAULT_STACK_NAME, region } = config?.stack ?? {};
  return { functionName: options.function ?? gateFunctionName(name), region };
}
