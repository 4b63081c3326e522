import { Duration } from 'aws-cdk-lib';
import type { ISecurityGroup, IVpc, SubnetSelection } from 'aws-cdk-lib/aws-ec2';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { unique } from '../collections.ts';
import { DEFAULT_CONFIG_FILE } from '../config/load.ts';
import { DriftwallError } from '../errors.ts';
import { gateFunctionName, REPORTS_PREFIX, STEP_MINUTES, type StackVariables } from '../lambda/layout.ts';
import { createAlarms } from './alarms.ts';
import { isInS3 } from './arns.ts';
import { createBucket } from './bucket.ts';
import { createCode } from './code.ts';
import { loadDeployableConfig } from './deployable-config.ts';
import { createLambda } from './lambda.ts';
import { allowNetworkInterfaces, joinNetwork } from './network.ts';
import { estimateArnLength, Permissions } from './permissions.ts';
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
  /** Gets digests and alarms. */
  readonly topic: ITopic;
  /** Reads states and platforms. */
  readonly scanner: IFunction;
  /** The roles that a state's `role`, or a bucket in another account, must trust. */
  readonly stateReaders: IRole[];
  /** What `driftwall invoke` calls. `gate.grantInvoke(role)` gives a pipeline all that it needs. */
  readonly gate: IFunction;
  readonly stateMachine: IStateMachine;

  constructor(scope: Construct, id: string, { config: file = DEFAULT_CONFIG_FILE, ...network }: DriftwallProps = {}) {
    super(scope, id);
    const config = loadDeployableConfig(file);
    if (network.vpc && config.network) {
      throw new DriftwallError(`The construct has a "vpc", and ${file} has a "network". Remove one of them.`);
    }
    estimateArnLength(this, config);
    const bucket = createBucket(this, config.keepDays);
    const topic = new Topic(this, 'Topic', { displayName: config.stack.name, enforceSSL: true });
    for (const address of unique(config.notify?.email ?? [])) topic.addSubscription(new EmailSubscription(address));

    const environment = {
      DRIFTWALL_BUCKET: bucket.bucketName,
      DRIFTWALL_TOPIC: topic.topicArn,
    } satisfies StackVariables;
    const brief = { code: createCode(this, config), environment, timeout: Duration.minutes(1) };
    const long = { ...brief, timeout: Duration.minutes(STEP_MINUTES) };
    const large = { ...long, memorySize: config.stack.memory };
    const planner = createLambda(this, 'Planner', { ...long, entry: 'plan' });
    const scanner = createLambda(this, 'Scanner', { ...large, ...network, entry: 'scan' });
    const reporter = createLambda(this, 'Reporter', { ...large, entry: 'report' });
    if (config.network) joinNetwork(scanner, config.network, config.targets);
    if (config.network || network.vpc) allowNetworkInterfaces(scanner);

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
    createAlarms(this, stateMachine, topic, config);

    const permissions = new Permissions(config, bucket);
    permissions.grantPlanner(planner);
    permissions.grantScanner(scanner);
    permissions.grantReporter(reporter, topic);
    permissions.grantGate(gate, stateMachine);
    if (config.onStateWrite) {
      const watcher = createLambda(this, 'Watcher', { ...starter, entry: 'state-written' });
      permissions.grantWatcher(watcher, stateMachine);
      watchStates(this, watcher, config.targets);
    }

    this.bucket = bucket;
    this.reports = config.reports && isInS3(config.reports) ? config.reports : bucket.s3UrlForObject(REPORTS_PREFIX);
    this.topic = topic;
    this.scanner = scanner;
    this.stateReaders = (config.onStateWrite ? [scanner, planner] : [scanner]).flatMap(({ role }) => role ?? []);
    this.gate = gate;
    this.stateMachine = stateMachine;
  }
}
