import { type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import type { ReadContext } from '../../contract/platform.ts';
import type { Headers, Sender } from '../../http/types.ts';
import { eksTokens } from './eks.ts';

export const ENVIRONMENT: EnvironmentNames = {
  token: ['KUBE_TOKEN'],
  certificate: ['KUBE_CLIENT_CERT_DATA'],
  key: ['KUBE_CLIENT_KEY_DATA'],
};

/** Kubernetes has no sessions: each request carries a token, or its connection a client certificate. */
export async function authenticated({ target, credentials, http }: ReadContext): Promise<Sender> {
  const { token, certificate, key } = credentials;
  if (!target.eks && !token && !(certificate && key)) {
    throw missingCredentials('a token, a certificate with its key, or "eks" in the target', ENVIRONMENT);
  }
  const nextToken = target.eks ? await eksTokens(target.eks, target.url) : async () => token;
  return {
    async send(request) {
      const bearer = await nextToken();
      const headers: Headers = { Accept: 'application/json', ...(bearer && { Authorization: `Bearer ${bearer}` }) };
      return http.send({ ...request, headers });
    },
  };
}
