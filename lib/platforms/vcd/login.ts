import * as z from 'zod';
import { type Credentials, type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import { DriftwallError } from '../../errors.ts';
import { hasStatus } from '../../http/failure.ts';
import { jsonOf } from '../../http/replies.ts';
import { basicAuthorization, type Refusal } from '../../http/session.ts';
import type { Headers, Sender } from '../../http/types.ts';
import { isSystemOrg } from './ids.ts';
import { isAtLeast, SINCE } from './versions.ts';

export const ENVIRONMENT: EnvironmentNames = {
  token: ['VCD_API_TOKEN'],
  username: ['VCD_USER'],
  password: ['VCD_PASSWORD'],
};

export interface Session {
  headers: Headers;
  /** The path to delete when done. An API token's session is left to lapse. */
  logOut?: string;
}

export function loginWith(
  { token, username, password }: Credentials,
  org: string,
): (http: Sender, version: string) => Promise<Session> {
  if (token) return (http, version) => logInWithToken(http, version, org, token);
  if (!username || !password) throw missingCredentials('an API token, or a username and a password', ENVIRONMENT);
  const user = username.toLowerCase().endsWith(`@${org.toLowerCase()}`) ? username : `${username}@${org}`;
  return (http, version) => logInWithPassword(http, version, org, basicAuthorization(user, password));
}

export function refusalOf({ token }: Credentials, org: string): Refusal {
  if (!token) return { by: 'Cloud Director' };
  return {
    by: 'Cloud Director',
    when: (error) => hasStatus(error, 400, 401, 403),
    cure: `Check that the token is an API token of organization ${org}, and has not been revoked.`,
  };
}

async function logInWithToken(http: Sender, version: string, org: string, token: string): Promise<Session> {
  const reply = await http.send({
    method: 'POST',
    path: isSystemOrg(org) ? '/oauth/provider/token' : `/oauth/tenant/${encodeURIComponent(org)}/token`,
    headers: { Accept: `application/*;version=${version}`, 'Content-Type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ grant_type: 'refresh_token', refresh_token: token }).toString(),
  });
  const { access_token } = jsonOf(reply, z.object({ access_token: z.string().min(1) }));
  return { headers: { Authorization: `Bearer ${access_token}` } };
}

async function logInWithPassword(http: Sender, version: string, org: string, Authorization: string): Promise<Session> {
  const modern = isAtLeast(version, SINCE.cloudApi);
  const { label, headers } = await http.send({
    method: 'POST',
    path: modern ? `/cloudapi/1.0.0/sessions${isSystemOrg(org) ? '/provider' : ''}` : '/api/sessions',
    headers: { Authorization, Accept: `application/*${modern ? '' : '+xml'};version=${version}` },
  });
  const logOut = modern ? '/cloudapi/1.0.0/sessions/current' : '/api/session';
  const { 'x-vmware-vcloud-access-token': bearer, 'x-vcloud-authorization': oldToken } = headers;
  if (oldToken && !(modern && bearer)) return { headers: { 'x-vcloud-authorization': oldToken }, logOut };
  if (bearer) return { headers: { Authorization: `Bearer ${bearer}` }, logOut };
  throw new DriftwallError(
    `${label} answered without a session token. Check the url, and any proxy or login page in front of Cloud Director.`,
  );
}
