import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../config/credentials.ts';
import type { Config } from '../config/schema.ts';
import type { World } from '../contract/run.ts';
import { realWorld } from '../run/world.ts';
import { openStore } from '../storage/open.ts';
import { Executions } from './executions.ts';
import { REPORTS_PREFIX, SHIPPED_CONFIG, SHIPPED_FILES, type StackVariables, WORK_PREFIX } from './layout.ts';
import { WorkFiles } from './work-files.ts';

/** What a function needs from the stack around it. */
export interface Deployment extends World {
  config: Config;
  work: WorkFiles;
  executions: Pick<Executions, 'start' | 'describe'>;
}

/** The configuration as the synth checked it. */
export async function readShippedConfig(codeFolder: string): Promise<Config> {
  const config: Config = JSON.parse(await readFile(join(codeFolder, SHIPPED_CONFIG), 'utf8'));
  return { ...config, folder: join(codeFolder, SHIPPED_FILES, config.folder) };
}

export async function openDeployment(environment: Environment): Promise<Deployment> {
  const variables = environment as StackVariables & { LAMBDA_TASK_ROOT: string };
  const shipped = await readShippedConfig(variables.LAMBDA_TASK_ROOT);
  const bucket = `s3://${variables.DRIFTWALL_BUCKET}/`;
  return {
    config: {
      ...shipped,
      reports: shipped.reports ?? bucket + REPORTS_PREFIX,
      notify: { ...shipped.notify, sns: [variables.DRIFTWALL_TOPIC, ...(shipped.notify?.sns ?? [])] },
    },
    ...realWorld(environment),
    work: new WorkFiles(await openStore(bucket + WORK_PREFIX, shipped.folder)),
    executions: new Executions(variables.DRIFTWALL_STATE_MACHINE ?? ''),
  };
}
