import type { S3Client } from '@aws-sdk/client-s3';
import { type AwsAccess, clientSettings } from './clients.ts';

/** A client that finds a bucket in whichever region it is. Call `destroy` when done. */
export async function createS3Client(access: AwsAccess = {}): Promise<S3Client> {
  const { S3Client } = await import('@aws-sdk/client-s3');
  const client = new S3Client({
    ...(await clientSettings(access)),
    followRegionRedirects: true,
    maxAttempts: Number(process.env.AWS_MAX_ATTEMPTS) || 5,
    // An S3-compatible server seldom has a host name for each bucket.
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL),
  });
  // With no region set, any will do: S3 redirects to the bucket's own.
  return client.config.region().then(
    () => client,
    (error: unknown) => (access.region ? Promise.reject(error) : createS3Client({ ...access, region: 'us-east-1' })),
  );
}
