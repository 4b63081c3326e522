import { describe, expect, it } from 'vitest';
import { app, compare, denyAll, flowsOf, namespace, policy, service, shop } from './support.ts';

async function violations(id, objects) {
  return (await compare(objects, objects)).findings.filter(({ check }) => check === id);
}

const blocks = (...cidrs) => cidrs.map((cidr) => ({ ipBlock: { cidr } }));
const ingress = (rule, spec) => policy('extra', { ingress: [rule], ...spec });
const egress = (rule) => policy('extra', { egress: [rule], policyTypes: ['Egress'] });

describe('deny-by-default', () => {
  const open = (direction) => [`Namespace shop is open to all ${direction} through extra`];
  const lacks = (direction) => `Namespace shop has no default deny for ${direction}`;
  it.each([
    ['no policy', [], [lacks('ingress'), lacks('egress')]],
    ['a deny of ingress alone', [policy('deny')], [lacks('egress')]],
    [
      'a deny of some pods',
      [policy('deny', { ...denyAll.spec, podSelector: app('web') })],
      [lacks('ingress'), lacks('egress')],
    ],
    [
      'a deny in another namespace',
      [policy('deny', denyAll.spec, { namespace: 'kube-system' })],
      [lacks('ingress'), lacks('egress')],
    ],
    ['a deny of both', [denyAll], []],
    [
      'a deny that allows DNS itself',
      [policy('deny', { ...denyAll.spec, egress: [{ ports: [{ protocol: 'UDP', port: 53 }] }] })],
      [],
    ],
    ['an empty rule beside the deny', [denyAll, ingress({})], open('ingress')],
    ['every address', [denyAll, egress({ to: blocks('0.0.0.0/0') })], open('egress')],
    ['every address, in two halves', [denyAll, ingress({ from: blocks('0.0.0.0/1', '128.0.0.0/1') })], open('ingress')],
    ['every port, as a range', [denyAll, ingress({ ports: [{ port: 1, endPort: 65535 }] })], open('ingress')],
    ['every pod of the cluster', [denyAll, ingress({ from: [{ namespaceSelector: {} }] })], open('ingress')],
    ['its own pods alone', [denyAll, ingress({ from: [{ podSelector: {} }] })], []],
    ['one port', [denyAll, ingress({ ports: [{ port: 443 }] })], []],
    ['all traffic to one application', [denyAll, ingress({}, { podSelector: app('web') })], []],
    ['an empty rule for a direction that its policy does not govern', [denyAll, policy('extra', { egress: [{}] })], []],
  ])('judges %s', async (_, policies, titles) => {
    const found = await violations('deny-by-default', [shop, namespace('kube-system'), ...policies]);
    expect(found.map(({ title }) => title)).toEqual(titles);
  });

  it('gives a packet that passes, and the Terraform that stops it', async () => {
    const unlabelled = { matchExpressions: [{ key: 'app', operator: 'DoesNotExist' }] };
    const [finding] = await violations('deny-by-default', [shop, policy('some', { podSelector: unlabelled })]);
    expect(flowsOf(finding)).toEqual(['allowed 203.0.113.7 > pod app=example in shop tcp/22']);
    expect(finding.fix).toMatch(/namespace = "shop"[\s\S]+pod_selector \{\}\s+policy_types = \["Ingress"\]/);
  });
});

describe('open-load-balancer', () => {
  const annotated = (key, value) => ({ annotations: { [`service.beta.kubernetes.io/${key}`]: value } });
  it.each([
    ['no ranges', {}, {}, 1],
    ['a range that is everything', { loadBalancerSourceRanges: ['0.0.0.0/0'] }, {}, 1],
    ['ranges', { loadBalancerSourceRanges: ['203.0.113.0/24'] }, {}, 0],
    ['ranges in the annotation', {}, annotated('load-balancer-source-ranges', '10.0.0.0/8, 192.0.2.0/24'), 0],
    ['an internal one', {}, annotated('azure-load-balancer-internal', 'true'), 0],
    ['one that is said not to be internal', {}, annotated('azure-load-balancer-internal', 'false'), 1],
  ])('judges %s', async (_, spec, metadata, count) => {
    expect(
      await violations('open-load-balancer', [shop, service({ type: 'LoadBalancer', ...spec }, metadata)]),
    ).toHaveLength(count);
  });
});

describe('a search that runs out of budget', () => {
  // Nine pigeons in eight holes: every pod breaks one of these, but showing so takes a step for each way to seat them.
  const [pigeons, holes] = [9, 8].map((length) => Array.from({ length }, (_, index) => index));
  const label = (pigeon, hole, operator) => ({ key: `p${pigeon}h${hole}`, operator });
  const unseated = pigeons.map((pigeon) => holes.map((hole) => label(pigeon, hole, 'DoesNotExist')));
  const crowded = holes.flatMap((hole) =>
    pigeons.flatMap((a) => pigeons.slice(0, a).map((b) => [label(a, hole, 'Exists'), label(b, hole, 'Exists')])),
  );
  const from = [...crowded, ...unseated].map((matchExpressions) => ({
    namespaceSelector: {},
    podSelector: { matchExpressions },
  }));

  it('is a problem, not a pass', async () => {
    const objects = [shop, denyAll, ingress({ from })];
    const { status, problems } = await compare(objects, objects);
    expect(status).toBe('incomplete');
    expect(problems).toMatchObject([{ message: expect.stringContaining('whether namespace shop denies ingress') }]);
  });
});
