import { awsFailure, clientSettings } from '../../aws/clients.ts';
import type { Target } from '../../config/schema.ts';

/**
 * An EKS token is a presigned call of `sts:GetCallerIdentity`, which the cluster makes to learn who is asking. Signing
 * sends nothing, so each request gets a fresh token and none can lapse. Credentials are proved before it returns.
 */
export async function eksTokens(
  { cluster, region: given, role }: NonNullable<Target['eks']>,
  url: string,
): Promise<() => Promise<string>> {
  const [{ STSClient }, { SignatureV4 }] = await Promise.all([
    import('@aws-sdk/client-sts'),
    import('@smithy/signature-v4'),
  ]);
  const regionOfUrl = /\.([a-z]+(?:-[a-z]+)+-\d+)\.(?:eks\.amazonaws\.com|api\.aws)/.exec(new URL(url).hostname)?.[1];
  const { config } = new STSClient(await clientSettings({ region: given ?? regionOfUrl, role }));

  const nextToken = async (): Promise<string> => {
    try {
      const region = await config.region();
      const { hostname } = config.endpointProvider({ Region: region }).url;
      const signer = new SignatureV4({
        service: 'sts',
        region,
        credentials: config.credentials,
        sha256: config.sha256,
      });
      const request = {
        method: 'GET',
        protocol: 'https:',
        hostname,
        path: '/',
        query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
        headers: { host: hostname, 'x-k8s-aws-id': cluster },
      };
      const { query } = await signer.presign(request, { expiresIn: 60 });
      const presigned = `https://${hostname}/?${new URLSearchParams(query as Record<string, string>)}`;
      return `k8s-aws-v1.${Buffer.from(presigned).toString('base64url')}`;
    } catch (error) {
      throw awsFailure(error, `log in to the EKS cluster ${cluster}`, 'sts:AssumeRole');
    }
  };
  await nextToken();
  return nextToken;
}
