import { execFile } from 'node:child_process';
import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { kubernetesEstate } from '../../bench/estates/kubernetes.ts';
import { FIXTURES } from '../platforms/kubernetes/simulator.ts';
import { summaryOf } from '../platforms/kubernetes/support.ts';
import { check, checkFolder, driftIn, folderWith } from '../support/check.ts';
import { type Cluster, startCluster } from './support/kubernetes.ts';

const POLICIES = '/apis/networking.k8s.io/v1/namespaces';

let cluster: Cluster;
let terraform: Awaited<ReturnType<Cluster['terraformIn']>>;
let folder: string;

beforeAll(async () => {
  cluster = await startCluster();
  folder = await mkdtemp(join(tmpdir(), 'driftwall-terraform-'));
  for (const name of ['provider-3.1.0.tf', 'manifests.tf']) await cp(join(FIXTURES, name), join(folder, name));
  terraform = await cluster.terraformIn(folder);
  await terraform.run('apply', '-auto-approve');
});

afterAll(async () => {
  await cluster?.stop();
  if (folder) await rm(folder, { recursive: true, force: true });
});

async function checkCluster(credentials = { token: cluster.reader.token }) {
  const state = await readFile(join(folder, 'terraform.tfstate'));
  return check({ kind: 'kubernetes', url: cluster.url, credentials, state, target: { tls: { ca: cluster.ca } } });
}

function patch(path, body) {
  const headers = { 'Content-Type': 'application/merge-patch+json' };
  return cluster.admin.patch(path, body, { headers, params: { fieldManager: 'kubectl-edit' } });
}

// These tests share one cluster, and each starts where the last left it.

it.each([['token'], ['certificate', 'key']])('sees no drift after an apply, logged in by %s', async (...fields) => {
  const report = await checkCluster(Object.fromEntries(fields.map((field) => [field, cluster.reader[field]])));
  expect(report).toMatchObject({ problems: [], warnings: [], targets: [{ checked: 17 }], unchecked: [{ count: 1 }] });
  expect(driftIn(report)).toEqual([]);
});

it('sees no drift after a refresh', async () => {
  await terraform.run('apply', '-refresh-only', '-auto-approve');
  expect(driftIn(await checkCluster())).toEqual([]);
});

it('ships a role that can neither read secrets nor write', async () => {
  const asReader = { headers: { Authorization: `Bearer ${cluster.reader.token}` }, validateStatus: null };
  expect((await cluster.admin.get('/api/v1/secrets', asReader)).status).toBe(403);
  expect((await cluster.admin.delete(`${POLICIES}/shop/networkpolicies/default-deny`, asReader)).status).toBe(403);
});

it('ships a token that does not expire', () => {
  const claims = JSON.parse(Buffer.from(cluster.reader.token.split('.')[1], 'base64url').toString());
  expect(claims.sub).toBe('system:serviceaccount:kube-system:driftwall');
  expect(claims).not.toHaveProperty('exp');
});

it('reports a wrong token as a refused login', async () => {
  const report = await checkCluster({ token: 'not-a-token' });
  expect(report).toMatchObject({ findings: [], problems: [{ message: expect.stringContaining('refused the login') }] });
});

it('offers Terraform that closes the gaps in deny by default', async () => {
  const lacking = async () => (await checkCluster()).findings.filter(({ title }) => title.includes('no default deny'));
  const pasted = (await lacking()).map(({ fix }) => fix.split('\n\n').at(-1));
  expect(pasted).toHaveLength(3);
  await writeFile(join(folder, 'pasted.tf'), `${pasted.join('\n')}\n`);
  await terraform.run('apply', '-auto-approve');
  expect(await lacking()).toEqual([]);
});

it("sees exactly what was changed behind Terraform's back", async () => {
  const { admin } = cluster;
  const services = '/api/v1/namespaces/shop/services';
  await admin.delete(`${POLICIES}/shop/networkpolicies/default-deny`);
  await admin.post(`${POLICIES}/shop/networkpolicies`, { metadata: { name: 'debug' }, spec: { ingress: [{}] } });
  await patch(`${POLICIES}/raw/networkpolicies/peers`, { spec: { ingress: [{ from: [{ namespaceSelector: {} }] }] } });
  await patch(`${services}/minimal`, { spec: { type: 'NodePort' } });
  await patch(`${services}/lb`, { spec: { loadBalancerSourceRanges: null } });
  await patch(`${services}/edge`, { spec: { sessionAffinity: 'None', sessionAffinityConfig: null } });
  await patch(`${services}/headless`, { spec: { trafficDistribution: 'PreferClose' } });
  await patch('/api/v1/namespaces/default/services/my-external-name', { spec: { externalName: 'other.example.net' } });
  await patch('/api/v1/namespaces/shop', { metadata: { labels: { 'pod-security.kubernetes.io/enforce': null } } });
  await admin.delete('/api/v1/namespaces/ops');
  // Neither of these is drift.
  await patch(`${services}/web`, { spec: { ports: (await admin.get(`${services}/web`)).data.spec.ports.reverse() } });
  await patch(`${services}/lb/status`, { status: { loadBalancer: { ingress: [{ ip: '192.0.2.80' }] } } });

  const report = await checkCluster();
  expect(report.problems).toEqual([]);
  expect(summaryOf(driftIn(report))).toEqual({
    'shop/default-deny': 'missing critical',
    'shop/debug': 'unmanaged critical',
    'raw/peers': 'changed high ingress',
    'shop/minimal': 'changed high type',
    'shop/lb': 'changed critical load_balancer_source_ranges',
    'shop/edge': 'changed medium session_affinity',
    'shop/headless': 'changed medium traffic_distribution',
    'default/my-external-name': 'changed medium external_name',
    shop: 'changed high labels["pod-security.kubernetes.io/enforce"]',
    ops: 'changed medium terminating',
  });
  expect(driftIn(report).find(({ object }) => object.id === 'shop/minimal').changedBy.user).toBe('kubectl-edit');
});

it('offers an import block that the provider accepts', async () => {
  const { fix } = driftIn(await checkCluster()).find(({ kind }) => kind === 'unmanaged');
  const cwd = await folderWith({
    'main.tf': `terraform {\n required_providers { kubernetes = {} }\n}\nprovider "kubernetes" {}\n${fix.split('\n\n').at(-1)}\n`,
  });
  const importing = await cluster.terraformIn(cwd);
  expect(await importing.run('plan', '-generate-config-out=generated.tf')).toContain('1 to import');
});

it("notices a plug-in's policies, and says so when an older role may not list them", async () => {
  const { admin } = cluster;
  const ROLE = '/apis/rbac.authorization.k8s.io/v1/clusterroles/driftwall-reader';
  const warnings = async () => (await checkCluster()).warnings.map(({ message }) => message).join();
  const shipped = (await admin.get(ROLE)).data.rules;
  await patch(ROLE, { rules: shipped.slice(0, 2) });
  expect(await warnings()).toBe('');

  const names = { plural: 'ciliumnetworkpolicies', kind: 'CiliumNetworkPolicy' };
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await admin.post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: `${names.plural}.cilium.io` },
    spec: {
      group: 'cilium.io',
      scope: 'Namespaced',
      names,
      versions: [{ name: 'v2', served: true, storage: true, schema }],
    },
  });
  const soon = { timeout: 30_000, interval: 500 };
  await expect.poll(warnings, soon).toContain('may not list CiliumNetworkPolicy objects');
  await patch(ROLE, { rules: shipped });
  await expect.poll(warnings, soon).toBe('');

  await admin.post(`/apis/cilium.io/v2/namespaces/shop/${names.plural}`, {
    apiVersion: 'cilium.io/v2',
    kind: names.kind,
    metadata: { name: 'world' },
    spec: { endpointSelector: {}, ingress: [{ fromEntities: ['world'] }] },
  });
  const report = await checkCluster();
  expect(report.problems).toEqual([]);
  expect(driftIn(report).find(({ object }) => object.id === 'shop/debug')).toMatchObject({
    detail: expect.stringContaining('CiliumNetworkPolicy shop/world'),
    flows: [{ certain: false }],
  });
});

it("pages through the benchmark's estate, in which neither Terraform nor driftwall sees drift", async () => {
  const fresh = await startCluster();
  try {
    const estate = await kubernetesEstate(fresh, await folderWith(), 1000);
    await writeFile(join(estate.folder, 'driftwall.yaml'), JSON.stringify({ targets: [estate.target] }));
    const { report } = await checkFolder(estate.folder, estate.environment);
    expect(report).toMatchObject({ status: 'clean', targets: [{ checked: 1000 }] });

    const { file, args, ...options } = estate.plan;
    const sample = [
      'namespace_v1.team-1',
      'service_v1.team-1_app-2',
      'network_policy_v1.team-1_deny',
      'network_policy_v1.team-1_app-19',
    ];
    const { stdout } = await promisify(execFile)(
      file,
      [...args, ...sample.map((name) => `-target=kubernetes_${name}`)],
      options,
    );
    expect(stdout.match(/Refreshing state/g)).toHaveLength(sample.length);
    expect(stdout).toContain('No changes');
  } finally {
    await fresh.stop();
  }
});
