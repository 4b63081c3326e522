import { Command } from 'commander';
import { type CheckOptions, printResult, requestFrom, withCheckOptions } from './options.ts';
import { progressOn } from './progress.ts';

export const checkCommand = withCheckOptions(new Command('check'))
  .description('compare state with the live platforms, in this process')
  .action(async (options: CheckOptions) => {
    const [{ loadConfig }, { runCheck }] = await Promise.all([
      import('../config/load.ts'),
      import('../run/run-check.ts'),
    ]);
    const progress = progressOn(process.stderr);
    const result = await runCheck({
      config: await loadConfig(options.config),
      request: await requestFrom(options),
      ...(await import('../run/world.ts')).realWorld(),
      onProgress: progress.update,
    }).finally(progress.clear);
    await printResult(result, options);
  });
