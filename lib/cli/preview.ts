import { Command } from 'commander';
import { DriftwallError } from '../errors.ts';
import type { RunResult } from '../findings/schema.ts';
import { functionOption, type InvokeOptions, invokeStack } from './invoke.ts';
import { printResult, requestFrom, withReportOptions } from './options.ts';
import { progressOn } from './progress.ts';

interface PreviewOptions extends InvokeOptions {
  invoke?: boolean;
  terraform?: string;
  chdir?: string;
}

export const previewCommand = withReportOptions(new Command('preview'))
  .description('say what applying a plan would open, close and break')
  .argument('<plan>', 'a saved plan, or the output of "terraform show -json PLANFILE"')
  .option('--terraform <program>', 'what made the saved plan (default: terraform or tofu, as the plan suggests)')
  .option('--chdir <folder>', 'the root module of the saved plan (default: the current folder)')
  .option('--invoke', 'judge the plan in the deployed stack')
  .addOption(functionOption)
  .action(async (file: string, options: PreviewOptions, command: Command) => {
    if ([options, ...(options.output ?? [])].some(({ format }) => format === 'rules' || format === 'imports')) {
      throw new DriftwallError(
        'The formats rules and imports describe the live platform. Use "driftwall check" for them.',
      );
    }
    const isInStack = options.invoke || options.function !== undefined;
    await printResult(await (isInStack ? inStack(file, options, command) : here(file, options)), options);
  });

async function here(file: string, options: PreviewOptions): Promise<RunResult> {
  const [{ loadConfig }, { loadPlan }, { runPreview }, { realWorld }] = await Promise.all([
    import('../config/load.ts'),
    import('../run/preview-plan.ts'),
    import('../run/preview.ts'),
    import('../run/world.ts'),
  ]);
  const config = await loadConfig(options.config);
  const plan = await loadPlan(file, options);
  const progress = progressOn(process.stderr);
  const context = { config, request: await requestFrom(options), ...realWorld(), onProgress: progress.update };
  return runPreview(context, plan).finally(progress.clear);
}

async function inStack(file: string, options: PreviewOptions, command: Command): Promise<RunResult> {
  const { loadPlan, planForStack } = await import('../run/preview-plan.ts');
  const preview = await planForStack(await loadPlan(file, options));
  return invokeStack({ ...(await requestFrom(options)), preview }, options, command);
}
