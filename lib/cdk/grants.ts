import { type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { groupBy, unique } from '../collections.ts';
import { s3Arn, secretArn } from './arns.ts';

/** CDK moves statements that overflow a role's policy into further policies, but never splits one. */
const MOST_PER_STATEMENT = 10;

export type Place = { bucket: string; key: string };

export function allowSecrets(grantee: IGrantable, ids: (string | undefined)[]): void {
  const arns = ids.map((id) => id && secretArn(id));
  allow(grantee, ['secretsmanager:GetSecretValue'], arns);
}

/** A key is usable only through the service that holds the data, never directly. */
export function allowKeys(grantee: IGrantable, keys: (string | undefined)[], actions = ['kms:Decrypt']): void {
  allow(grantee, actions, keys, { Null: { 'kms:ViaService': 'false' } });
}

/** Without the right to list a file, S3 answers "denied" where it is merely absent. */
export function allowFiles(grantee: IGrantable, read: Place[], written: Place[] = []): void {
  const arnOf = ({ bucket, key }: Place): string => s3Arn(`${bucket}/${key}`);
  allow(grantee, ['s3:GetObject'], read.map(arnOf));
  allow(grantee, ['s3:GetObject', 's3:PutObject'], written.map(arnOf));
  allowListing(grantee, [...read, ...written]);
}

export function allowListing(grantee: IGrantable, places: Place[]): void {
  for (const [bucket, own] of groupBy(places, (place) => place.bucket)) {
    for (const prefixes of batches(own.map(({ key }) => key))) {
      allow(grantee, ['s3:ListBucket'], [s3Arn(bucket)], { StringLike: { 's3:prefix': prefixes } });
    }
  }
}

export function allow(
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
