import { Duration } from 'aws-cdk-lib';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IManagedPolicy, IRole } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { DEFAULT_CONFIG_FILE } from '../config/load.ts';
import {
  gateFunctionName,
  REPORTS_PREFIX,
  SHIPPED_AUTHORITIES,
  STEP_MINUTES,
  type StackVariables,
} from '../lambda/layout.ts';
import { advise } from './advice.ts';
import { createAlarms } from './alarms.ts';
import { isInS3 } from './arns.ts';
import { createBucket } from './bucket.ts';
import { createCode } from './code.ts';
import { loadDeployableConfig } from './deployable-config.ts';
import { createLambda } from './lambda.ts';
import { placeInNetwork } from './network.ts';
import { createReadersPolicy, estimateArnLength, Permissions } from './permissions.ts';
import { createTopics, needsHerald } from './topics.ts';
import { createSchedule, watchStates } from './triggers.ts';
import { createWorkflow } from './workflow.ts';

export interface DriftwallProps {
  /** The path of the configuration. Default: `driftwall.yaml` in the working folder. */
  readonly config?: string;
  /** Where the function that reads the platforms runs, in place of the configuration's `network`. */
  readonly vpc?: IVpc;
  /** Default: the VPC's private subnets. */
  readonly vpcSubnets?: SubnetSelection;
  /** Default: a new group that lets nothing in. */
  readonly securityGroups?: ISecurityGroup[];
}

/** Checks the targets of a `driftwall.yaml` on a schedule and on demand, stores each report and sends a digest. */
export class Driftwall extends Construct {
  /** Holds reports and history, unless the configuration's `reports` names another. It outlives the stack. */
  readonly bucket: IBucket;
  /** The `s3://` prefix of the reports. */
  readonly reports: string;
  /** Lets people open reports, and use `runs`, `diff` and `reach --run` on them. */
  readonly readersPolicy: IManagedPolicy;
  /** Gets digests and alarms. */
  readonly topic: ITopic;
  /** Reads states and platforms. */
  readonly scanner: IFunction;
  /** The roles that a state's `role`, or a bucket in another account, must trust. */
  readonly stateReaders: IRole[];
  /** What `driftwall invoke` calls. `gate.grantInvoke(role)` gives a pipeline all that it needs. */
  readonly gate: IFunction;
  readonly stateMachine: IStateMachine;

  constructor(scope: Construct, id: string, { config: file = DEFAULT_CONFIG_FILE, ...props }: DriftwallProps = {}) {
    super(scope, id);
    const config = loadDeployableConfig(file);
    const createInside = placeInNetwork(config, props, file);
    estimateArnLength(this, config);
    advise(this, config);
    const bucket = createBucket(this, config.keepDays);
    const { topic, teamTopics } = createTopics(this, config);

    const environment = {
      DRIFTWALL_BUCKET: bucket.bucketName,
      DRIFTWALL_TOPIC: topic.topicArn,
      ...(config.stack.ca && { NODE_EXTRA_CA_CERTS: `/var/task/${SHIPPED_AUTHORITIES}` }),
    } satisfies StackVariables;
    const brief = { code: createCode(this, config), environment, timeout: Duration.minutes(1) };
    const long = { ...brief, timeout: Duration.minutes(STEP_MINUTES) };
    const large = { ...long, memorySize: config.stack.memory };
    const createSender = config.stack.notifyFromNetwork ? createInside : createLambda;
    const planner = createLambda(this, 'Planner', { ...long, entry: 'plan' });
    const scanner = createInside(this, 'Scanner', { ...large, entry: 'scan' });
    const reporter = createSender(this, 'Reporter', { ...large, entry: 'report' });
    const herald = needsHerald(config) ? createSender(this, 'Herald', { ...long, entry: 'alarm' }) : undefined;

    const stateMachine = createWorkflow(this, { planner, scanner, reporter }, config);
    const variables = {
      ...environment,
      DRIFTWALL_STATE_MACHINE: stateMachine.stateMachineArn,
    } satisfies StackVariables;
    const starter = { ...brief, environment: variables };
    const gate = createLambda(this, 'Gate', {
      ...starter,
      entry: 'gate',
      functionName: gateFunctionName(config.stack.name),
    });
    createSchedule(this, stateMachine, config.schedule);
    createAlarms(this, stateMachine, { topic, herald }, config);

    const permissions = new Permissions(config, bucket);
    permissions.grantPlanner(planner);
    permissions.grantScanner(scanner);
    permissions.grantReporter(reporter, [topic, ...teamTopics]);
    if (herald) permissions.grantSending(herald, teamTopics);
    permissions.grantGate(gate, stateMachine);
    if (config.onStateWrite) {
      const watcher = createLambda(this, 'Watcher', { ...starter, entry: 'state-written' });
      permissions.grantWatcher(watcher, stateMachine);
      watchStates(this, watcher, config.targets);
    }

    this.bucket = bucket;
    this.readersPolicy = createReadersPolicy(this, permissions);
    this.reports = config.reports && isInS3(config.reports) ? config.reports : bucket.s3UrlForObject(REPORTS_PREFIX);
    this.topic = topic;
    this.scanner = scanner;
    this.stateReaders = (config.onStateWrite ? [scanner, planner] : [scanner]).flatMap(({ role }) => role ?? []);
    this.gate = gate;
    this.stateMachine = stateMachine;
  }
}
