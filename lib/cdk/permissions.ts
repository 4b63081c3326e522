import { ArnFormat, Stack, Validations } from 'aws-cdk-lib';
import { type IGrantable, ManagedPolicy } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { audiencesOf, secretSourcesOf } from '../config/notify.ts';
import type { Config, StateSource } from '../config/schema.ts';
import { FIREWALLS_PREFIX, HISTORY_KEY } from '../history/layout.ts';
import { REPORTS_PREFIX, WORK, WORK_PREFIX } from '../lambda/layout.ts';
import { parseS3Uri, s3Scope, statePattern } from '../state/uri.ts';
import { s3Arn, tableArn } from './arns.ts';
import { allow, allowFiles, allowKeys, allowListing, allowSecrets, type Place } from './grants.ts';

const LONGEST_ARN_FRAME = 'arn:aws-us-gov:secretsmanager:us-gov-east-1:123456789012:secret:-??????'.length;

/** CDK takes every ARN for 150 characters, which would spread 200 targets over more policies than a role may have. */
export function estimateArnLength(scope: Construct, { targets }: Config): void {
  const names = targets.flatMap(({ credentials, states }) => [
    credentials?.secret ?? '',
    ...states.map((source) => Object.values(s3Scope(source) ?? {}).join('/')),
  ]);
  scope.node.setContext(
    '@aws-cdk/aws-iam.arnSizeEstimate',
    LONGEST_ARN_FRAME + Math.max(...names.map(({ length }) => length)),
  );
}

/** What each function may do: no more than the configuration makes it need. */
export class Permissions {
  readonly #config: Config;
  readonly #bucket: string;
  readonly #sources: StateSource[];
  /** Its key is empty or ends in a slash. */
  readonly #reports: Place;

  constructor(config: Config, { bucketName }: IBucket) {
    this.#config = config;
    this.#bucket = bucketName;
    this.#sources = config.targets.flatMap(({ states }) => states);
    const { bucket, key } = parseS3Uri(config.reports ?? '') ?? { bucket: bucketName, key: REPORTS_PREFIX };
    this.#reports = { bucket, key: key === '' ? key : key.replace(/\/*$/, '/') };
  }

  grantPlanner(planner: IGrantable): void {
    const { onStateWrite, stack } = this.#config;
    this.#grantWork(planner, [WORK.asks], [WORK.requests, ...(onStateWrite ? [WORK.burst, WORK.asks] : [])]);
    if (!onStateWrite) return;
    this.#grantSeeingLocks(planner);
    const locked = this.#sources.filter(({ role, lockTable }) => lockTable && !role);
    allowKeys(
      planner,
      locked.flatMap(({ kmsKey }) => [kmsKey, ...stack.kmsKeys]),
    );
  }

  grantScanner(scanner: IGrantable): void {
    const { targets, stack } = this.#config;
    const direct = this.#sources.filter(({ role }) => !role);
    const secrets = [
      ...targets.map(({ credentials }) => credentials?.secret),
      ...this.#sources.map(({ passphrase }) => (passphrase && 'secret' in passphrase ? passphrase.secret : undefined)),
    ];
    const keys = [...targets.map(({ credentials }) => credentials), ...direct].map((each) => each?.kmsKey);
    this.#grantWork(scanner, [WORK.requests], [WORK.scans]);
    this.#grantSeeingLocks(scanner);
    allow(scanner, ['s3:GetObject'], direct.flatMap(objectsOf));
    allow(
      scanner,
      ['sts:AssumeRole'],
      targets.map(({ eks }) => eks?.role),
    );
    allowSecrets(scanner, secrets);
    allowKeys(scanner, [...keys, ...stack.kmsKeys]);
    allowFiles(scanner, [this.#inReports(HISTORY_KEY), this.#inReports(`${FIREWALLS_PREFIX}*`), ...this.#waivers()]);
  }

  grantReporter(reporter: IGrantable, topics: ITopic[]): void {
    this.#grantWork(reporter, [WORK.requests, WORK.scans], [WORK.results]);
    allowFiles(reporter, this.#waivers(), [this.#inReports('*')]);
    this.grantSending(reporter, topics, ['sns:Publish', 'sns:ListSubscriptionsByTopic']);
  }

  /** `topics` are the stack's own. */
  grantSending(sender: IGrantable, topics: ITopic[], topicActions = ['sns:Publish']): void {
    const settings = audiencesOf(this.#config).map((audience) => audience.settings);
    const secrets = settings.flatMap(secretSourcesOf);
    allow(sender, topicActions, [
      ...topics.map(({ topicArn }) => topicArn),
      ...settings.flatMap(({ sns = [] }) => sns),
    ]);
    allowSecrets(
      sender,
      secrets.map(({ secret }) => secret),
    );
    allowKeys(
      sender,
      secrets.map(({ kmsKey }) => kmsKey),
    );
    allowKeys(sender, this.#config.stack.kmsKeys, ['kms:Decrypt', 'kms:GenerateDataKey']);
  }

  /** For people: the link in a digest, and the commands that read stored runs. */
  grantReader(reader: IGrantable): void {
    allowFiles(reader, [this.#inReports('*')]);
    // The console asks for this before it shows a file.
    allow(reader, ['s3:GetBucketLocation'], [s3Arn(this.#reports.bucket)]);
    if (this.#reports.bucket === this.#bucket) return;
    allow(reader, ['kms:Decrypt'], this.#config.stack.kmsKeys, { StringLike: { 'kms:ViaService': 's3.*' } });
  }

  grantGate(gate: IGrantable, stateMachine: StateMachine): void {
    const executions = Stack.of(stateMachine).formatArn({
      service: 'states',
      resource: 'execution',
      resourceName: `${stateMachine.stateMachineName}:*`,
      arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });
    this.#grantWork(gate, [WORK.results], [WORK.asks]);
    stateMachine.grantStartExecution(gate);
    allow(gate, ['states:DescribeExecution'], [executions]);
  }

  grantWatcher(watcher: IGrantable, stateMachine: StateMachine): void {
    this.#grantWork(watcher, [], [WORK.burst]);
    stateMachine.grantStartExecution(watcher);
  }

  #grantWork(grantee: IGrantable, read: string[], written: string[]): void {
    const place = (kind: string): Place => ({ bucket: this.#bucket, key: `${WORK_PREFIX}${kind}*` });
    allowFiles(grantee, read.map(place), written.map(place));
  }

  /** A listing shows lock files. A source with a role needs nothing but that role. */
  #grantSeeingLocks(grantee: IGrantable): void {
    const direct = this.#sources.filter(({ role }) => !role);
    const scopes = direct.flatMap((source) => s3Scope(source) ?? []);
    const tables = direct.map(({ lockTable, region }) => lockTable && tableArn(lockTable, region));
    allowListing(
      grantee,
      scopes.map(({ bucket, prefix }) => ({ bucket, key: `${prefix}*` })),
    );
    allow(grantee, ['dynamodb:BatchGetItem'], tables);
    allow(
      grantee,
      ['sts:AssumeRole'],
      this.#sources.map(({ role }) => role),
    );
  }

  #inReports(key: string): Place {
    return { ...this.#reports, key: this.#reports.key + key };
  }

  #waivers(): Place[] {
    const place = parseS3Uri(this.#config.waivers ?? '');
    return place ? [place] : [];
  }
}

export function createReadersPolicy(scope: Construct, permissions: Permissions): ManagedPolicy {
  const policy = new ManagedPolicy(scope, 'ReadersPolicy', {
    description: "Reads driftwall's reports and stored runs",
  });
  permissions.grantReader(policy);
  Validations.of(policy).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason: 'The wildcard stands for the keys under the reports.',
  });
  return policy;
}

function objectsOf(source: StateSource): string[] {
  const { bucket, prefix } = s3Scope(source) ?? {};
  const endings = statePattern(source, '/').glob ? ['*'] : ['', '.tflock'];
  return endings.map((ending) => s3Arn(`${bucket}/${prefix}${ending}`));
}
