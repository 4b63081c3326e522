import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import { basicAuthorization } from '../../../lib/http/session.ts';
import { checkFolder, folderWith, serving } from '../../support/check.ts';
import { credentials, Shop } from './shop.ts';

const BASE = '/vmc/reverse-proxy/api/orgs/org/sddcs/sddc/sks-nsxt-manager';
const AUTH = '/csp/gateway/am/api/auth';
const TOKEN = { NSXT_VMC_TOKEN: 'refresh+me&now' };
const APP = { NSXT_VMC_CLIENT_ID: 'app', NSXT_VMC_CLIENT_SECRET: 'app-secret' };

/** Checks the shop behind VMware Cloud's proxy, which takes only access tokens and closes the Manager API. */
async function checkCloud(variables, { authOf = (url) => ({ target: { authUrl: url } }), expiresAt = 0 } = {}) {
  const shop = new Shop();
  const { simulator } = simulateNsx(shop.manager);
  let issued = 0;
  const authority = await serving(({ url, headers, body }) => {
    const form = new URLSearchParams(body);
    const isKnown = url.pathname.endsWith('/api-tokens/authorize')
      ? form.get('refresh_token') === TOKEN.NSXT_VMC_TOKEN
      : form.get('grant_type') === 'client_credentials' &&
        headers.authorization === basicAuthorization('app', 'app-secret');
    return isKnown ? { body: JSON.stringify({ access_token: `access-${++issued}` }) } : { status: 400 };
  });
  const manager = await serving(({ url, headers, ...request }) => {
    const hasExpired = expiresAt > 0 && manager.requests.length > expiresAt && issued === 1;
    if (headers['csp-auth-token'] !== `access-${issued}` || hasExpired) return { status: 401 };
    const path = url.pathname.replace(BASE, '');
    if (!path.startsWith('/policy/') || /enforcement-points\/default/.test(path)) return { status: 403 };
    const inside = new URL(path.replace('vmc-enforcementpoint', 'default') + url.search, url);
    return simulator({
      ...request,
      url: inside,
      headers: { authorization: basicAuthorization(credentials.username, credentials.password) },
    });
  });
  const { target = {}, environment = {} } = authOf(authority.url);
  const targets = [{ name: 'cloud', kind: 'nsx-t', url: manager.url + BASE, states: ['./main.tfstate'], ...target }];
  const folder = await folderWith({ 'driftwall.yaml': stringify({ targets }), 'main.tfstate': shop.state });
  const { report } = await checkFolder(folder, { ...variables, ...environment });
  return { report, logins: authority.requests.map(({ url }) => url.pathname), sent: JSON.stringify(manager.requests) };
}

describe('VMware Cloud', () => {
  test.each([
    ['a refresh token', TOKEN, `${AUTH}/api-tokens/authorize`],
    ['an OAuth app', APP, `${AUTH}/authorize`],
  ])('is read with %s, which only the auth host sees', async (_, variables, path) => {
    const { report, logins, sent } = await checkCloud(variables);
    expect([report.status, report.warnings, logins]).toEqual(['clean', [], [path]]);
    expect(sent).not.toMatch(/refresh|app-secret|Basic/);
  });

  test("takes the auth host, with its path, from the provider's variable", async () => {
    const authOf = (url) => ({ environment: { NSXT_VMC_AUTH_HOST: `${url}/own/api-tokens/authorize` } });
    const { report, logins } = await checkCloud(TOKEN, { authOf });
    expect([report.status, logins]).toEqual(['clean', ['/own/api-tokens/authorize']]);
  });

  test('gets a new access token when the first expires', async () => {
    const { report, logins } = await checkCloud(TOKEN, { expiresAt: 8 });
    expect([report.status, logins.length]).toEqual(['clean', 2]);
  });

  test('tries a wrong token once, and does not show it', async () => {
    const { report, logins, sent } = await checkCloud({ NSXT_VMC_TOKEN: 'mistyped' });
    expect([report.problems[0].message, logins.length, sent]).toEqual([
      expect.stringContaining('refused the login'),
      1,
      '[]',
    ]);
    expect(JSON.stringify(report)).not.toContain('mistyped');
  });

  test('is not asked for a manager that has a password, when a token merely lies in the environment', async () => {
    const authOf = (url) => ({
      environment: { NSXT_VMC_AUTH_HOST: url, NSXT_USERNAME: 'auditor', NSXT_PASSWORD: 'own' },
    });
    expect((await checkCloud(TOKEN, { authOf })).logins).toEqual([]);
  });
});
