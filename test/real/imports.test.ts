import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { render } from '../../lib/report/formats/index.ts';
import { handMadeShop } from '../platforms/nsx-t/hand-made.ts';
import { check, driftIn, folderWith } from '../support/check.ts';
import { type Cluster, startCluster } from './support/kubernetes.ts';

const MAIN = `
resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name = "shop"
  }
}
`;

let cluster: Cluster;

beforeAll(async () => {
  cluster = await startCluster();
});

afterAll(() => cluster?.stop());

const importsOf = (report) => render('imports', { report, rules: [] });

it('brings hand-made objects under Terraform, with nothing to change and no drift after', async () => {
  const folder = await folderWith({ 'main.tf': MAIN });
  const terraform = await cluster.terraformIn(folder);
  await terraform.run('apply', '-auto-approve');
  const checkCluster = async () => {
    const state = await readFile(join(folder, 'terraform.tfstate'));
    const credentials = { token: cluster.reader.token };
    return check({ kind: 'kubernetes', url: cluster.url, credentials, state, target: { tls: { ca: cluster.ca } } });
  };

  await cluster.admin.post('/api/v1/namespaces', { metadata: { name: 'legacy' } });
  for (const [namespace, name] of [
    ['shop', 'allow-web'],
    ['shop', 'allow.web'],
    ['legacy', 'allow-web'],
  ]) {
    const spec = { podSelector: { matchLabels: { app: 'web' } }, ingress: [{ ports: [{ port: 443 }] }] };
    await cluster.admin.post(`/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies`, {
      metadata: { name },
      spec,
    });
  }
  const before = await checkCluster();
  const count = driftIn(before).length;
  expect(count).toBeGreaterThanOrEqual(3);

  await writeFile(join(folder, 'imports.tf'), await importsOf(before));
  const plan = await terraform.run('plan', '-generate-config-out=generated.tf');
  expect(plan).toContain(`${count} to import, 0 to add, 0 to change, 0 to destroy`);
  await terraform.run('apply', '-auto-approve');
  const after = await checkCluster();
  expect([after.problems, driftIn(after), after.imports]).toEqual([[], [], undefined]);
});

// conda-forge has no NSX provider. Terraform still parses the file, and checks its addresses, before it needs one.
it("writes NSX-T's imports so that Terraform loads them, whatever the objects are called", async () => {
  const imports = await importsOf(await handMadeShop().check());
  const { file, env } = await cluster.terraformIn(await folderWith({ 'main.tf': MAIN }));
  const runOn = async (text, ...args) =>
    promisify(execFile)(file, args, { env, cwd: await folderWith({ 'imports.tf': text }) });

  await runOn(imports, 'fmt', '-check');
  expect((await runOn(imports, 'providers')).stdout).toMatch(/^\s*Providers required by configuration:/);
  await expect(runOn(imports + imports, 'providers')).rejects.toThrow(/Duplicate import/);
});
