import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { driftIn, hasShared, SHARED } from '../../support/check.ts';
import { apiServer, fixture, recorded } from './simulator.ts';
import { checkCluster, flowsOf, summaryOf } from './support.ts';

const files = {
  'new.tfstate': fixture('provider-3.1.0.tfstate'),
  'old.tfstate': fixture('provider-1.11.1-format3.tfstate'),
};

const against = (folder, options = { files }) =>
  checkCluster({ simulator: apiServer(recorded(folder), { pageSize: 4 }), ...options });
const titlesOfChecks = ({ findings }) =>
  findings
    .filter(({ kind }) => kind === 'policy')
    .map(({ title }) => title)
    .sort();

describe('replies of a real server, against states that the real provider wrote', () => {
  it('give no drift after an apply, from typed and flat states alike', async () => {
    const report = await against('live');
    expect(report).toMatchObject({ problems: [], unchecked: [], targets: [{ checked: 19 }] });
    expect(driftIn(report)).toEqual([]);
  });

  it('show which namespaces deny by default', async () => {
    expect(titlesOfChecks(await against('live'))).toEqual([
      'Namespace default has no default deny for egress',
      'Namespace default has no default deny for ingress',
      'Namespace legacy has no default deny for egress',
      'Namespace ops has no default deny for egress',
      'Namespace ops is open to all ingress through allow-all',
    ]);
  });

  it('give exactly the changes that were made, and none that only follow from them', async () => {
    expect(summaryOf(driftIn(await against('drift')))).toEqual({
      'shop/default-deny': 'missing critical',
      'shop/temp-debug': 'unmanaged critical',
      'shop/allow-web': 'changed high ingress',
      'shop/allow-egress': 'changed high egress',
      'default/from-manifest': 'changed critical ingress',
      'shop/minimal': 'changed critical type external_ips',
      'shop/lb': 'changed critical load_balancer_source_ranges',
      'default/my-external-name': 'changed medium external_name',
      'shop/edge': 'changed low node_port["tcp/443"]',
      'shop/headless': 'changed low uid',
      shop: 'changed high labels.istio-injection labels["pod-security.kubernetes.io/enforce"] labels.team',
      ops: 'changed medium labels["pod-security.kubernetes.io/enforce"]',
      legacy: 'changed medium terminating',
    });
  });

  it('say which traffic each change let through, even where another change hides it', async () => {
    const flows = driftIn(await against('drift')).flatMap((finding) =>
      flowsOf(finding).map((flow) => `${finding.object.name}: ${flow}`),
    );
    expect(flows.sort()).toEqual([
      'allow-egress: opened pod app=example in shop > 203.0.113.7 udp/53',
      'allow-web: opened unlabelled pod in ops > pod app=web in shop tcp/9090',
      'default-deny: opened unlabelled pod in shop > 203.0.113.7 tcp/22',
      'from-manifest: closed 203.0.113.7 > pod app=m in default tcp/8443',
      'from-manifest: opened 203.0.113.7 > pod app=m in default tcp/22',
      'lb: opened 192.0.2.7 > shop/lb 192.0.2.80 tcp/443?',
      'minimal: opened 203.0.113.7 > shop/minimal 192.0.2.50 tcp/5432?',
      'temp-debug: opened 203.0.113.7 > pod app=web in shop tcp/22',
    ]);
  });

  it('show the gaps that the changes left', async () => {
    expect(titlesOfChecks(await against('drift'))).toEqual(
      expect.arrayContaining([
        'Load balancer shop/lb is open to all addresses',
        'Namespace shop has no default deny for egress',
        'Namespace shop is open to all ingress through temp-debug',
      ]),
    );
  });

  it('name the program that made a change, and nobody where it left no entry', async () => {
    const findings = driftIn(await against('drift'));
    const about = (id) => findings.find(({ object }) => object.id === id);
    expect(about('shop/allow-web').changedBy).toEqual({ user: 'kubectl-edit', at: '2026-12-31T21:12:29Z' });
    expect(about('shop/lb').changedBy).toBeUndefined();
    expect(about('shop/temp-debug').fix).toMatch(/kubernetes_network_policy_v1\.[\s\S]*id = "shop\/temp-debug"/);
  });

  it('give no drift for manifests, whose state pads absent selectors, and count other kinds as unchecked', async () => {
    const report = await against('manifests', { state: fixture('manifests.tfstate') });
    expect(report).toMatchObject({
      problems: [],
      unchecked: [{ type: 'kubernetes_manifest', count: 1 }],
      targets: [{ checked: 3 }],
    });
    expect(driftIn(report)).toEqual([]);
  });

  it("tell a manifest's own namespace from every namespace", async () => {
    const objects = recorded('manifests');
    objects.find(({ kind }) => kind === 'NetworkPolicy').spec.ingress[0].from[0].namespaceSelector = {};
    const report = await checkCluster({ simulator: apiServer(objects), state: fixture('manifests.tfstate') });
    expect(summaryOf(driftIn(report))).toEqual({ 'raw/peers': 'changed high ingress' });
  });

  it('give no drift for a manifest that was imported and not yet applied, until a rule really changes', async () => {
    const state = fixture('manifests.tfstate');
    for (const { instances } of state.resources) instances[0].attributes.manifest = null;
    const objects = recorded('manifests');
    const drift = async () => summaryOf(driftIn(await checkCluster({ simulator: apiServer(objects), state })));
    expect(await drift()).toEqual({});
    delete objects.find(({ kind }) => kind === 'NetworkPolicy').spec.ingress[1].from;
    expect(await drift()).toEqual({ 'raw/peers': 'changed critical ingress' });
  });

  it('blame a gap on whoever wrote the policy that opens it, never on who relabelled the namespace', async () => {
    const { findings } = await against('drift');
    const gaps = findings.filter(({ check, object }) => check === 'deny-by-default' && object.id === 'shop');
    expect(gaps.map(({ changedBy }) => changedBy?.user)).toEqual(['kubectl-create', undefined]);
  });

  it("miss a second alias's only service, since its namespace is the first alias's", async () => {
    const objects = recorded('live').filter(
      ({ metadata }) => `${metadata.namespace}/${metadata.name}` !== 'legacy/my-external-name',
    );
    const report = await checkCluster({ simulator: apiServer(objects), files });
    expect([summaryOf(driftIn(report)), report.problems]).toEqual([
      { 'legacy/my-external-name': 'missing medium' },
      [],
    ]);
  });
});

describe.skipIf(!hasShared)('the other states of that cluster (skipped without the shared folder)', () => {
  const upgraded = hasShared
    ? readdirSync(join(SHARED, 'state/v4')).filter((name) => /^upgraded-.*\.tfstate$/.test(name))
    : [];
  it.each([
    'platforms/kubernetes/state/provider-1.11.1-format4.tfstate',
    ...upgraded.map((name) => `state/v4/${name}`),
  ])('%s has nothing missing or changed', async (path) => {
    const report = await against('live', { files: { ...files, 'old.tfstate': readFileSync(join(SHARED, path)) } });
    expect(report.problems).toEqual([]);
    expect(driftIn(report).filter(({ kind }) => kind !== 'unmanaged')).toEqual([]);
  });
});
