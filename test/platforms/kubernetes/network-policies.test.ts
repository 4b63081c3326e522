import { describe, expect, it } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { app, compare, denyAll, flowsOf, namespace, policy, shop, summaryOf } from './support.ts';

const block = (cidr, ...except) => ({ ipBlock: { cidr, except } });
const tcp = (port, endPort) => ({ protocol: 'TCP', port, endPort });
const web = (rule, spec) => policy('web', { podSelector: app('web'), ingress: [rule], ...spec });
const office = { from: [block('10.1.0.0/16')], ports: [tcp(443)] };
const probe = { from: [{ podSelector: app('probe') }], ports: [tcp(443)] };

describe('a changed policy, beside a default deny', () => {
  it.each([
    [
      'lets outside in',
      office,
      { ...office, from: [block('0.0.0.0/0')] },
      'critical',
      ['opened 203.0.113.7 > pod app=web in shop tcp/443'],
    ],
    [
      'loses its peers',
      office,
      { ports: office.ports },
      'critical',
      ['opened 203.0.113.7 > pod app=web in shop tcp/443'],
    ],
    [
      'lets IPv6 in',
      office,
      { ...office, from: [...office.from, block('2001:db8::/32')] },
      'critical',
      ['opened 2001:db8::7 > pod app=web in shop tcp/443'],
    ],
    ['loses its ports', office, { from: office.from }, 'high', ['opened 10.1.0.1 > pod app=web in shop tcp/22']],
    [
      'gains an end port',
      office,
      { ...office, ports: [tcp(443, 450)] },
      'high',
      ['opened 10.1.0.1 > pod app=web in shop tcp/444'],
    ],
    [
      'gains a named port',
      office,
      { ...office, ports: [tcp(443), tcp('admin')] },
      'high',
      ['opened 10.1.0.1 > pod app=web in shop tcp/admin?'],
    ],
    [
      'loses an exception',
      { ...office, from: [block('10.1.0.0/16', '10.1.9.0/24')] },
      office,
      'high',
      ['opened 10.1.9.1 > pod app=web in shop tcp/443'],
    ],
    [
      'reaches into every namespace',
      probe,
      { ...probe, from: [{ podSelector: app('probe'), namespaceSelector: {} }] },
      'high',
      ['opened pod app=probe in another namespace > pod app=web in shop tcp/443?'],
    ],
    [
      'is narrowed',
      office,
      { ...office, from: [block('10.1.0.0/17')] },
      'medium',
      ['closed 10.1.128.1 > pod app=web in shop tcp/443'],
    ],
    [
      'is narrowed from all addresses to some pods',
      { ...office, from: [block('0.0.0.0/0')] },
      probe,
      'medium',
      ['closed 203.0.113.7 > pod app=web in shop tcp/443'],
    ],
    [
      'names its own namespace outright',
      probe,
      {
        ...probe,
        from: [
          { podSelector: app('probe'), namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'shop' } } },
        ],
      },
      'medium',
      [],
    ],
  ])('%s', async (_, before, after, severity, flows) => {
    const [finding, ...others] = driftIn(await compare([shop, denyAll, web(before)], [shop, denyAll, web(after)]));
    expect({ severity: finding.severity, flows: flowsOf(finding), others }).toEqual({ severity, flows, others: [] });
  });

  it('is no drift when only its order or spelling differs', async () => {
    const rules = [office, { from: [{ namespaceSelector: {} }, block('10.2.0.0/16')], ports: [tcp(80), tcp(81)] }];
    const respelled = [
      { from: [block('10.2.0.9/16'), { namespaceSelector: {}, podSelector: {} }], ports: [{ port: 81 }, tcp(80)] },
      office,
    ];
    const podSelector = { matchExpressions: [{ key: 'app', operator: 'In', values: ['web'] }] };
    const report = await compare(
      [shop, web(office, { ingress: rules })],
      [shop, web(office, { ingress: respelled, podSelector })],
    );
    expect([...report.problems, ...driftIn(report)]).toEqual([]);
  });
});

describe('policies that come and go', () => {
  const egressOnly = { policyTypes: ['Egress'] };
  const renamed = { ...denyAll, metadata: { name: 'other', namespace: 'shop' } };
  it.each([
    ['a lost default deny is critical', [denyAll], [], { 'shop/deny': 'missing critical' }],
    ['a lost egress deny is high', [policy('deny', egressOnly)], [], { 'shop/deny': 'missing high' }],
    [
      'a deny that selects fewer pods is critical',
      [policy('deny')],
      [policy('deny', { podSelector: app('none') })],
      { 'shop/deny': 'changed critical pod_selector' },
    ],
    ['a deny that drops egress is high', [denyAll], [policy('deny')], { 'shop/deny': 'changed high policy_types' }],
    [
      'an empty rule added to a deny is critical',
      [policy('deny')],
      [policy('deny', { ingress: [{}] })],
      { 'shop/deny': 'changed critical ingress' },
    ],
    [
      'a deny made again under another name opens nothing',
      [denyAll],
      [renamed],
      { 'shop/deny': 'missing medium', 'shop/other': 'unmanaged medium' },
    ],
    ['a lost allow only closes', [denyAll, web(office)], [denyAll], { 'shop/web': 'missing medium' }],
    ['a lost allow that alone isolated its pods is critical', [web(office)], [], { 'shop/web': 'missing critical' }],
    ['a hand-made allow is high', [denyAll], [denyAll, web(office)], { 'shop/web': 'unmanaged high' }],
    [
      'a hand-made copy of an allow is info',
      [denyAll, web(office)],
      [denyAll, web(office), { ...web(office), metadata: renamed.metadata }],
      { 'shop/other': 'unmanaged info' },
    ],
    [
      'two hand-made allow-alls do not hide each other',
      [denyAll],
      [denyAll, policy('a', { ingress: [{}] }), policy('b', { ingress: [{}] })],
      { 'shop/a': 'unmanaged critical', 'shop/b': 'unmanaged critical' },
    ],
    [
      'a label is low',
      [denyAll],
      [{ ...denyAll, metadata: { ...denyAll.metadata, labels: { a: 'b' } } }],
      { 'shop/deny': 'changed low labels.a' },
    ],
  ])('%s', async (_, managed, live, expected) => {
    expect(summaryOf(driftIn(await compare([shop, ...managed], [shop, ...live])))).toEqual(expected);
  });

  it('points the policies of a deleted namespace at it, and claims no opened traffic', async () => {
    const findings = driftIn(await compare([shop, denyAll], [namespace('default')]));
    const about = (id) => findings.find(({ object }) => object.id === id);
    expect(about('shop/deny')).toMatchObject({ severity: 'medium', cause: about('shop').id });
  });
});

describe("a namespace's labels", () => {
  const trusting = (key) =>
    web({ from: [{ namespaceSelector: { matchLabels: { [key]: 'yes' } } }], ports: [tcp(443)] });

  it.each(['trusted', 'zone.kubernetes.io/trusted'])('open traffic when a policy elsewhere selects %s', async (key) => {
    const rest = [shop, denyAll, trusting(key)];
    const [finding] = driftIn(
      await compare([...rest, namespace('lab')], [...rest, namespace('lab', { labels: { [key]: 'yes' } })]),
    );
    expect(finding).toMatchObject({ severity: 'high', object: { id: 'lab' } });
    expect(flowsOf(finding)).toEqual(['opened unlabelled pod in lab > pod app=web in shop tcp/443']);
  });

  it.each([
    ['opens traffic by a label that a policy trusts', { trusted: 'yes' }, 'unmanaged high'],
    ['opens none by the name that a policy expects', { name: 'lab' }, 'unmanaged info'],
  ])('of one made by hand %s', async (_, labels, summary) => {
    const rest = [shop, denyAll, web({ from: [{ namespaceSelector: { matchLabels: labels } }] })];
    const report = await compare(rest, [...rest, namespace('lab', { labels })]);
    expect(summaryOf(driftIn(report))).toEqual({ lab: summary });
  });

  it('close traffic when they go with a deleted namespace', async () => {
    const rest = [shop, denyAll, trusting('trusted')];
    const [finding] = driftIn(await compare([...rest, namespace('lab', { labels: { trusted: 'yes' } })], rest));
    expect(flowsOf(finding)).toEqual(['closed unlabelled pod in lab > pod app=web in shop tcp/443?']);
  });

  it('are no drift when a kubernetes_labels resource sets them', async () => {
    const attributes = { api_version: 'v1', kind: 'Namespace', metadata: [{ name: 'shop' }], labels: { tier: '1' } };
    const patch = { type: 'kubernetes_labels', name: 'tier', attributes };
    const report = await compare([shop], [namespace('shop', { labels: { tier: '1', other: '2' } })], [patch]);
    expect(summaryOf(driftIn(report))).toEqual({ shop: 'changed low labels.other' });
  });
});

describe('a manifest', () => {
  it('of a network policy in another API group is unchecked, not missing', async () => {
    const value = { ...denyAll, apiVersion: 'projectcalico.org/v3' };
    const report = await compare(
      [shop],
      [shop],
      [{ type: 'kubernetes_manifest', name: 'calico', attributes: { object: { value, type: 'dynamic' } } }],
    );
    expect(report.unchecked).toMatchObject([{ type: 'kubernetes_manifest', count: 1 }]);
    expect(driftIn(report)).toEqual([]);
  });
});

it('takes a manifest with egress rules and no policy types for one of both directions, as the server does', async () => {
  const spec = { podSelector: {}, egress: [{ ports: [tcp(53)] }] };
  const value = { ...policy('dns'), apiVersion: 'networking.k8s.io/v1', spec };
  const manifest = { type: 'kubernetes_manifest', name: 'dns', attributes: { manifest: { value, type: 'dynamic' } } };
  const live = policy('dns', { ...spec, policyTypes: ['Ingress', 'Egress'] });
  const report = await compare([shop], [shop, live], [manifest]);
  expect([...report.problems, ...driftIn(report)]).toEqual([]);
});
