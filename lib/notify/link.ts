import { createS3Client } from '../aws/s3.ts';
import { parseS3Uri } from '../state/uri.ts';

/** A link that outlasts the run, unlike a presigned one. Its reader must be signed in to AWS. */
export async function linkTo(location: string | undefined): Promise<string | undefined> {
  const place = parseS3Uri(location ?? '');
  if (!place) return undefined;
  // The report was stored through such a client, so its bucket is in that client's partition.
  const client = await createS3Client();
  const host = consoleOf(await client.config.region());
  client.destroy();
  return (
    host && `https://${host}/s3/object/${encodeURIComponent(place.bucket)}?prefix=${encodeURIComponent(place.key)}`
  );
}

function consoleOf(region: string): string | undefined {
  if (region.startsWith('us-gov-')) return 'console.amazonaws-us-gov.com';
  if (region.startsWith('cn-')) return 'console.amazonaws.cn';
  if (region.startsWith('eusc-')) return `${region}.console.amazonaws-eusc.eu`;
  // The isolated partitions have no public console.
  return region.includes('-iso') ? undefined : 's3.console.aws.amazon.com';
}
