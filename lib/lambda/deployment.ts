import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../config/credentials.ts';
import type { NotifySettings } from '../config/notify.ts';
import type { Config } from '../config/schema.ts';
import type { World } from '../contract/run.ts';
import { realWorld } from '../run/world.ts';
import { openStore } from '../storage/open.ts';
import { Executions } from './executions.ts';
import {
  REPORTS_PREFIX,
  SHIPPED_CONFIG,
  SHIPPED_FILES,
  type StackVariables,
  teamTopicName,
  WORK_PREFIX,
} from './layout.ts';
import { WorkFiles } from './work-files.ts';

const INSIDE_VPC =
  "The scanner's subnets need a route there, and its security group must let out that port, and port 53 for DNS.";
const OUTSIDE_VPC = 'The scanner runs outside any VPC, so it sees no private address or name until "network" is set.';

/** What a function needs from the stack around it. */
export interface Deployment extends World {
  config: Config;
  /** The ARN of the stack's own topic. */
  topic: string;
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
  const topic = variables.DRIFTWALL_TOPIC;
  const world = realWorld(environment);
  const networkAdvice = variables.DRIFTWALL_IN_VPC ? INSIDE_VPC : OUTSIDE_VPC;
  return {
    config: {
      ...shipped,
      reports: shipped.reports ?? bucket + REPORTS_PREFIX,
      notify: withTopic(shipped.notify, topic),
      teams: shipped.teams.map((team) => {
        const own = topic.replace(/[^:]+$/, teamTopicName(shipped.stack.name, team.name));
        return team.notify?.email?.length ? { ...team, notify: withTopic(team.notify, own) } : team;
      }),
    },
    ...world,
    connect: (options) => world.connect({ ...options, networkAdvice }),
    topic,
    work: new WorkFiles(await openStore(bucket + WORK_PREFIX, shipped.folder)),
    executions: new Executions(variables.DRIFTWALL_STATE_MACHINE ?? ''),
  };
}

function withTopic(settings: NotifySettings | undefined, topic: string): NotifySettings {
  return { ...settings, sns: [topic, ...(settings?.sns ?? [])] };
}
