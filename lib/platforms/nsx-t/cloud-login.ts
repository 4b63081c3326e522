import * as z from 'zod';
import { urlFault } from '../../config/values.ts';
import type { ReadContext } from '../../contract/platform.ts';
import { DriftwallError } from '../../errors.ts';
import { hasStatus } from '../../http/failure.ts';
import { jsonOf } from '../../http/replies.ts';
import { basicAuthorization, type Login } from '../../http/session.ts';
import type { HttpRequest } from '../../http/types.ts';

const VENDOR_AUTH_HOST = 'https://console.cloud.vmware.com';
const VENDOR_MANAGER = /\.(?:vmwarevmc|vmware)\.com$/i;

const tokenSchema = z.object({ access_token: z.string().min(1) });

/**
 * The login of VMware Cloud on AWS, where another host trades the credential for an access token. Nothing for a target
 * that logs in otherwise: a cloud token that merely lies in the environment must not be used on another manager.
 */
export function cloudLoginFor(context: ReadContext): Login | undefined {
  const { target, credentials, environment } = context;
  const grant = grantOf(context);
  const named = target.authUrl ?? environment.NSXT_VMC_AUTH_HOST?.trim();
  const isVendors = VENDOR_MANAGER.test(new URL(target.url).hostname);
  const hasOtherLogin = Boolean(credentials.password ?? credentials.key);
  if (!grant || !(isVendors || target.authUrl || (named && !hasOtherLogin))) return undefined;

  const { origin, pathname } = authUrlOf(named || VENDOR_AUTH_HOST);
  const authority = context.connect(origin);
  const request = { ...grant, path: pathname === '/' ? grant.path : pathname };
  return {
    async logIn() {
      const { access_token } = jsonOf(await authority.send(request), tokenSchema);
      return { 'csp-auth-token': access_token, Authorization: `Bearer ${access_token}` };
    },
    refusal: {
      by: 'VMware Cloud',
      when: (error) => hasStatus(error, 400, 401, 403),
      cure: 'Check that the token or OAuth app has not expired, and has the NSX Cloud Auditor role. It was not tried again.',
    },
  };
}

function grantOf({ credentials: { token, clientId, clientSecret } }: ReadContext): HttpRequest | undefined {
  const post = (path: string, form: Record<string, string>, headers = {}): HttpRequest => ({
    method: 'POST',
    path: `/csp/gateway/am/api/auth/${path}`,
    headers: { 'Content-Type': 'application/x-www-form-urlencoded', ...headers },
    body: new URLSearchParams(form).toString(),
  });
  if (token) return post('api-tokens/authorize', { refresh_token: token });
  if (!clientId || !clientSecret) return undefined;
  const Authorization = basicAuthorization(clientId.trim(), clientSecret.trim());
  return post('authorize', { grant_type: 'client_credentials' }, { Authorization });
}

/** The provider takes the address without its scheme. */
function authUrlOf(text: string): URL {
  const url = text.includes('://') ? text : `https://${text}`;
  const fault = urlFault(url);
  if (fault) throw new DriftwallError(`NSXT_VMC_AUTH_HOST cannot be used: ${fault}.`);
  return new URL(url);
}
