import { Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { FIREWALLS_PREFIX } from '../history/layout.ts';
import { REPORTS_PREFIX, WORK_PREFIX } from '../lambda/layout.ts';

/** Holds the reports, and what the steps of a run pass to each other. It outlives the stack. */
export function createBucket(scope: Construct, keepDays: number): Bucket {
  const bucket = new Bucket(scope, 'Bucket', {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: BucketEncryption.S3_MANAGED,
    enforceSSL: true,
    versioned: true,
    removalPolicy: RemovalPolicy.RETAIN,
    lifecycleRules: [
      { id: 'work', prefix: WORK_PREFIX, expiration: Duration.days(7), noncurrentVersionExpiration: Duration.days(1) },
      { id: 'firewalls', prefix: REPORTS_PREFIX + FIREWALLS_PREFIX, expiration: Duration.days(keepDays) },
      {
        id: 'leftovers',
        noncurrentVersionExpiration: Duration.days(30),
        expiredObjectDeleteMarker: true,
        abortIncompleteMultipartUploadAfter: Duration.days(1),
      },
    ],
  });
  Validations.of(bucket).acknowledge({
    id: 'AwsSolutions-S1',
    reason: "Access logs need a second bucket. The account's CloudTrail data events can record reads instead.",
  });
  return bucket;
}
