import { ArnFormat, Stack } from 'aws-cdk-lib';
import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { groupBy, unique } from '../collections.ts';
import { secretSourcesOf } from '../config/notify.ts';
import type { Config, StateSource } from '../config/schema.ts';
import { HISTORY_KEY } from '../history/layout.ts';
import { REPORTS_PREFIX, WORK, WORK_PREFIX } from '../lambda/layout.ts';
import { parseS3Uri, s3Scope, statePattern } from '../state/uri.ts';
import { s3Arn, secretArn, tableArn } from './arns.ts';

/** CDK moves statements that overflow a role's policy into further policies, but never splits one. */
const MOST_PER_STATEMENT = 10;

const LONGEST_ARN_FRAME = 'arn:aws-us-gov:secretsmanager:us-gov-east-1:123456789012:secret:-??????'.length;

const THROUGH_A_SERVICE = { Null: { 'kms:ViaService': 'false' } };

type Place = { bucket: string; key: string };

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
    const { onStateWrite } = this.#config;
    this.#grantWork(planner, [WORK.asks], [WORK.requests, ...(onStateWrite ? [WORK.burst, WORK.asks] : [])]);
    if (onStateWrite) this.#grantSeeingLocks(planner);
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
    allow(
      scanner,
      ['secretsmanager:GetSecretValue'],
      secrets.map((id) => id && secretArn(id)),
    );
    allow(scanner, ['kms:Decrypt'], [...keys, ...stack.kmsKeys], THROUGH_A_SERVICE);
    allowFiles(scanner, [{ ...this.#reports, key: this.#reports.key + HISTORY_KEY }, ...this.#waivers()]);
  }

  grantReporter(reporter: IGrantable, topic: ITopic): void {
    const { notify = {}, stack } = this.#config;
    const secrets = secretSourcesOf(notify);
    this.#grantWork(reporter, [WORK.requests, WORK.scans], [WORK.results]);
    allowFiles(reporter, this.#waivers(), [{ ...this.#reports, key: `${this.#reports.key}*` }]);
    allow(reporter, ['sns:Publish'], [topic.topicArn, ...(notify.sns ?? [])]);
    allow(
      reporter,
      ['secretsmanager:GetSecretValue'],
      secrets.map(({ secret }) => secret && secretArn(secret)),
    );
    allow(
      reporter,
      ['kms:Decrypt'],
      secrets.map(({ kmsKey }) => kmsKey),
      THROUGH_A_SERVICE,
    );
    allow(reporter, ['kms:Decrypt', 'kms:GenerateDataKey'], stack.kmsKeys, THROUGH_A_SERVICE);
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

  #waivers(): Place[] {
    const place = parseS3Uri(this.#config.waivers ?? '');
    return place ? [place] : [];
  }
}

function objectsOf(source: StateSource): string[] {
  const { bucket, prefix } = s3Scope(source) ?? {};
  const endings = statePattern(source, '/').glob ? ['*'] : ['', '.tflock'];
  return endings.map((ending) => s3Arn(`${bucket}/${prefix}${ending}`));
}

/** Without the right to list a file, S3 answers "denied" where it is merely absent. */
function allowFiles(grantee: IGrantable, read: Place[], written: Place[] = []): void {
  const arnOf = ({ bucket, key }: Place): string => s3Arn(`${bucket}/${key}`);
  allow(grantee, ['s3:GetObject'], read.map(arnOf));
  allow(grantee, ['s3:GetObject', 's3:PutObject'], written.map(arnOf));
  allowListing(grantee, [...read, ...written]);
}

function allowListing(grantee: IGrantable, places: Place[]): void {
  for (const [bucket, own] of groupBy(places, (place) => place.bucket)) {
    for (const prefixes of batches(own.map(({ key }) => key))) {
      allow(grantee, ['s3:ListBucket'], [s3Arn(bucket)], { StringLike: { 's3:prefix': prefixes } });
    }
  }
}

function allow(
  grantee: IGrantable,
  actions: string[],
  arns: (string | undefined)[],
  conditions?: Record<string, unknown>,
): void {
  for (const resources of batches(arns.filter((arn) => arn !== undefined))) {
    grantee.grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
  }
}

function batches(items: string[]): string[][] {
  const distinct = unique(items);
  return [...groupBy(distinct, (item) => Math.floor(distinct.indexOf(item) / MOST_PER_STATEMENT)).values()];
}
