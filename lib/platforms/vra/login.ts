import * as z from 'zod';
import { type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import type { ReadContext } from '../../contract/platform.ts';
import { hasStatus } from '../../http/failure.ts';
import { jsonOf } from '../../http/replies.ts';
import { openSession, type Refusal } from '../../http/session.ts';
import type { Sender } from '../../http/types.ts';

export const ENVIRONMENT: EnvironmentNames = { token: ['VRA_REFRESH_TOKEN'] };

const ACCEPT = { Accept: 'application/json' };

/** Trades the refresh token for an access token. Only version 9 has organisations to log in to. */
export function logIn({ http, target: { org }, credentials: { token } }: ReadContext): Promise<Sender> {
  if (!token) throw missingCredentials('a refresh token as "token"', ENVIRONMENT);
  const refusal: Refusal = {
    by: 'Aria Automation',
    when: (error) => hasStatus(error, 400, 401, 403, 404),
    cure: org
      ? 'The token must be an API token of the organisation that "org" names. On version 8, leave "org" out.'
      : 'The token must be a refresh token, not an access token, and lasts 90 days: make a new one. On version 9, set "org". Check the url too.',
  };
  const accessToken = (): Promise<string> => (org ? fromVersion9(http, token, org) : fromVersion8(http, token));
  return openSession(http, {
    logIn: async () => ({ ...ACCEPT, Authorization: `Bearer ${await accessToken()}` }),
    refusal,
  });
}

async function fromVersion8(http: Sender, refreshToken: string): Promise<string> {
  const reply = await http.send({
    method: 'POST',
    path: '/iaas/api/login',
    headers: { ...ACCEPT, 'Content-Type': 'application/json' },
    body: JSON.stringify({ refreshToken }),
  });
  return jsonOf(reply, z.object({ token: z.string().min(1) })).token;
}

async function fromVersion9(http: Sender, refresh_token: string, org: string): Promise<string> {
  const reply = await http.send({
    method: 'POST',
    path: `/tm/oauth/${org.toLowerCase() === 'system' ? 'provider' : `tenant/${encodeURIComponent(org)}`}/token`,
    headers: { ...ACCEPT, 'Content-Type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ grant_type: 'refresh_token', refresh_token }).toString(),
  });
  return jsonOf(reply, z.object({ access_token: z.string().min(1) })).access_token;
}
