import { Aws } from 'aws-cdk-lib';

export function isInS3(location: string): boolean {
  return /^s3:\/\//i.test(location);
}

/** `path` is `bucket` or `bucket/key`. */
export function s3Arn(path: string): string {
  return `arn:${Aws.PARTITION}:s3:::${path}`;
}

/** A secret's ARN ends in six random characters, which its name and a shortened ARN lack. */
export function secretArn(id: string): string {
  if (!id.startsWith('arn:'))
    return `arn:${Aws.PARTITION}:secretsmanager:${Aws.REGION}:${Aws.ACCOUNT_ID}:secret:${id}-??????`;
  return /-[A-Za-z\d]{6}$/.test(id) ? id : `${id}-??????`;
}

/** Without a region, a table is looked for in its bucket's, which a synth cannot know. */
export function tableArn(table: string, region = '*'): string {
  return table.startsWith('arn:') ? table : `arn:${Aws.PARTITION}:dynamodb:${region}:${Aws.ACCOUNT_ID}:table/${table}`;
}
