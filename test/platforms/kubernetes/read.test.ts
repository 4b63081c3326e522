import { createHash, createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { checkFolder, driftIn, folderWith, serving } from '../../support/check.ts';
import { apiServer, failure, LISTS, TOKEN } from './simulator.ts';
import { checkCluster, denyAll, policy, service, shop, summaryOf } from './support.ts';
import { stateOf } from './terraform.ts';

const objects = [shop, denyAll, policy('second'), service()];
const state = stateOf(objects);
const healthy = apiServer(objects, { pageSize: 1 });

/** Answers for the list of policies with `reply`, where it gives one. */
function meddling(reply) {
  return (request) => (request.url.pathname === LISTS.NetworkPolicy.path && reply(request)) || healthy(request);
}

describe('paging', () => {
  it('starts again when a continue token has expired', async () => {
    let expiries = 1;
    const simulator = meddling(
      ({ url }) => url.searchParams.has('continue') && expiries-- > 0 && failure(410, 'Expired'),
    );
    expect(await checkCluster({ simulator, state })).toMatchObject({ status: 'clean' });
    expect(expiries).toBe(-1);
  });
});

describe('a list that cannot be trusted is a problem, and makes nothing missing or open', () => {
  const ok = (body) => () => ({ body: JSON.stringify(body) });
  it.each([
    ['always expires', ({ url }) => url.searchParams.has('continue') && failure(410, 'Expired'), /kept expiring/],
    ['is forbidden', () => failure(403, 'Forbidden'), /list networkpolicies in all namespaces/],
    ['is not served', () => ({ status: 404, body: '404 page not found' }), /answered 404/],
    ['is an empty object', ok({}), /shape/],
    ['is of another kind', ok({ kind: 'ServiceList', metadata: {}, items: [] }), /shape/],
    ['has more items and no token', ok({ metadata: { remainingItemCount: 2 }, items: [] }), /shape/],
    ['holds a policy without a spec', ok({ metadata: {}, items: [{ metadata: denyAll.metadata }] }), /shape/],
    [
      'holds an unknown operator',
      ok({
        metadata: {},
        items: [denyAll, policy('second', { podSelector: { matchExpressions: [{ key: 'a', operator: 'Gt' }] } })],
      }),
      /shop\/second.*pod_selector/,
    ],
  ])('%s', async (_, reply, message) => {
    const report = await checkCluster({ simulator: meddling(reply), state });
    expect(report).toMatchObject({ status: 'incomplete', findings: [] });
    expect(report.problems.map((problem) => problem.message).join()).toMatch(message);
  });

  it('and costs only itself', async () => {
    const rest = apiServer([shop, denyAll, policy('second'), service({ selector: {} })]);
    const simulator = (request) =>
      request.url.pathname === LISTS.Namespace.path ? failure(403, 'Forbidden') : rest(request);
    const report = await checkCluster({ simulator, state });
    expect(report.status).toBe('incomplete');
    expect(summaryOf(driftIn(report))).toEqual({ 'shop/web': 'changed medium selector.app' });
  });
});

describe('logging in', () => {
  async function checkWith(simulator, environment, target = {}) {
    const { url, requests } = await serving(simulator);
    const config = { targets: [{ name: 'cluster', kind: 'kubernetes', url, states: './main.tfstate', ...target }] };
    const folder = await folderWith({ 'driftwall.yaml': config, 'main.tfstate': state });
    return { ...(await checkFolder(folder, environment)), requests };
  }

  it("takes the provider's variable, with the newline that a file leaves", async () => {
    expect((await checkWith(healthy, { KUBE_TOKEN: `${TOKEN}\n` })).report.status).toBe('clean');
  });

  it('tries a refused token once', async () => {
    const { report, requests } = await checkWith(healthy, { KUBE_TOKEN: 'wrong-token' });
    expect(report.problems).toMatchObject([{ message: expect.stringContaining('refused the login') }]);
    expect(requests).toHaveLength(1);
  });

  it('says what is needed when there are no credentials', async () => {
    const { report, requests } = await checkWith(healthy, {});
    expect(report.problems).toMatchObject([{ message: expect.stringContaining('KUBE_TOKEN') }]);
    expect(requests).toEqual([]);
  });

  /** Verifies a token as STS would, from the description of Signature Version 4. */
  function isSignedFor(cluster, token) {
    const url = new URL(Buffer.from(/^k8s-aws-v1\.([\w-]+)$/.exec(token)[1], 'base64url').toString());
    const { 'X-Amz-Signature': signature, ...query } = Object.fromEntries(url.searchParams);
    const sorted = Object.keys(query)
      .sort()
      .map((key) => `${key}=${encodeURIComponent(query[key])}`);
    const hash = (text) => createHash('sha256').update(text).digest('hex');
    const hmac = (key, text) => createHmac('sha256', key).update(text).digest();
    const request = [
      'GET',
      '/',
      sorted.join('&'),
      `host:${url.host}`,
      `x-k8s-aws-id:${cluster}`,
      '',
      'host;x-k8s-aws-id',
      hash(''),
    ];
    const scope = [query['X-Amz-Date'].slice(0, 8), 'eu-west-2', 'sts', 'aws4_request'];
    const signed = ['AWS4-HMAC-SHA256', query['X-Amz-Date'], scope.join('/'), hash(request.join('\n'))].join('\n');
    const key = scope.reduce(hmac, `AWS4${process.env.AWS_SECRET_ACCESS_KEY}`);
    return (
      url.host === 'sts.eu-west-2.amazonaws.com' &&
      query.Action === 'GetCallerIdentity' &&
      hmac(key, signed).toString('hex') === signature
    );
  }

  it.each([
    ['prod', 'clean'],
    ['another', 'incomplete'],
  ])('signs an EKS token that only its own cluster takes: at %s the run is %s', async (cluster, status) => {
    const simulator = apiServer(objects, { accepts: (token) => isSignedFor(cluster, token) });
    const { report } = await checkWith(simulator, {}, { eks: { cluster: 'prod', region: 'eu-west-2' } });
    expect(report.status).toBe(status);
  });
});
