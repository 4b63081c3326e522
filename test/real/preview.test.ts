import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, lstat, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { serve } from '../../lib/demo/serve.ts';
import { bundleCommandLine } from '../../scripts/bundle.ts';
import { changesOf, checksOf, flowsOf, notesOf } from '../preview/support.ts';
import { runProgram } from '../support/program.ts';
import { type Cluster, startCluster } from './support/kubernetes.ts';
import { condaTool } from './support/tools.ts';

let cluster: Cluster;
let home: string;

beforeAll(async () => {
  cluster = await startCluster();
  home = await mkdtemp(join(tmpdir(), 'driftwall-real-preview-'));
  await bundleCommandLine(join(home, 'build'));
  await writeFile(join(home, 'build/package.json'), '{ "type": "module" }');
});

afterAll(async () => {
  await cluster?.stop();
  if (home) await rm(home, { recursive: true, force: true });
});

const PROVIDERS = 'required_providers {\n kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }\n}';

/** As most real ones: a YAML file, a local, and a dynamic block in a module beside the root. */
const configuration = (backend) => ({
  'live/main.tf': `
    terraform {
      ${PROVIDERS}
      backend "http" {
        address        = "${backend}/state"
        lock_address   = "${backend}/lock"
        unlock_address = "${backend}/lock"
      }
    }
    variable "prefix" {}
    variable "note" { sensitive = true }
    locals {
      design = yamldecode(file("\${path.module}/../design.yaml"))
      ids    = { for name, namespace in kubernetes_namespace_v1.all : name => namespace.id }
    }
    resource "kubernetes_namespace_v1" "all" {
      for_each = toset(local.design.namespaces)
      metadata { name = "\${var.prefix}-\${each.key}" }
    }
    module "db" {
      source    = "../modules/policy"
      namespace = local.ids.shop
      note      = var.note
      rules     = [for rule in local.design.rules : { port = rule.port, from = [for name in rule.from : local.ids[name]] }]
    }`,
  'modules/policy/main.tf': `
    terraform {
      ${PROVIDERS}
    }
    variable "namespace" {}
    variable "note" {}
    variable "rules" {}
    resource "kubernetes_network_policy_v1" "this" {
      metadata {
        name        = "db"
        namespace   = var.namespace
        annotations = { note = var.note }
      }
      spec {
        policy_types = ["Ingress"]
        pod_selector {}
        dynamic "ingress" {
          for_each = var.rules
          content {
            ports { port = ingress.value.port }
            from {
              namespace_selector {
                match_expressions {
                  key      = "kubernetes.io/metadata.name"
                  operator = "In"
                  values   = ingress.value.from
                }
              }
            }
          }
        }
      }
    }`,
  'design.yaml': '{ namespaces: [shop, web], rules: [{ port: 5432, from: [web] }] }',
});

/** Every file below a folder, with a hash of each regular one. */
async function contentsOf(folder) {
  const names = (await readdir(folder, { recursive: true })).sort();
  const hashOf = async (path) =>
    (await lstat(path)).isFile() &&
    createHash('sha256')
      .update(await readFile(path))
      .digest('hex');
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await hashOf(join(folder, name))])));
}

// The tests of each program share one checkout, and each starts where the last left it.
describe.each(['terraform', 'tofu'])('a saved plan of %s', (program) => {
  let [checkout, cwd, scratch, backend, state, env, file] = [];
  const variables = (note) => [`-var=prefix=${program}`, `-var=note=marker-${program}-${note}`];

  async function terraform(...args) {
    const { code, stdout, stderr } = await runProgram(file, args, { cwd, env });
    expect(code, stderr).toBe(0);
    return stdout;
  }

  const commandLine = (...args) => [join(home, 'build/driftwall.js'), ...args, '-c', join(home, `${program}.yaml`)];

  async function driftwall(...args) {
    await writeFile(join(home, `${program}.tfstate`), state);
    const { code, stdout, stderr } = await runProgram(process.execPath, commandLine(...args, '-f', 'json'), {
      cwd,
      env,
    });
    expect(stdout + stderr).not.toContain(`marker-${program}`);
    return { code, stderr, ...(stdout && JSON.parse(stdout)) };
  }

  beforeAll(async () => {
    backend = await serve(({ method, url, body }) => {
      if (method === 'POST' && url.pathname === '/state') state = body;
      return method === 'GET' ? { status: state ? 200 : 404, body: state } : {};
    });
    [checkout, scratch] = [join(home, program), join(home, `${program}-tmp`)];
    cwd = join(checkout, 'live');
    for (const [name, text] of Object.entries(configuration(backend.url))) {
      await mkdir(dirname(join(checkout, name)), { recursive: true });
      await writeFile(join(checkout, name), text);
    }
    await mkdir(scratch);
    const real = await cluster.terraformIn(scratch);
    const bin = program === 'tofu' ? await condaTool('opentofu', ['opentofu']) : dirname(real.file);
    file = join(bin, program);
    env = { ...real.env, HOME: home, TMPDIR: scratch, PATH: `${bin}:/usr/bin:/bin`, READER: cluster.reader.token };
    const target = { name: 'cluster', kind: 'kubernetes', url: cluster.url, tls: { ca: cluster.ca } };
    const own = { credentials: { env: { token: 'READER' } }, states: [`./${program}.tfstate`] };
    await writeFile(
      join(home, `${program}.yaml`),
      JSON.stringify({ targets: [{ ...target, ...own }], reports: `./${program}-reports` }),
    );

    await terraform('init', `-plugin-dir=${join(dirname(real.file), '../plugins')}`);
    await terraform('apply', '-auto-approve', ...variables('before'));
    await driftwall('check');
    const design = '{ namespaces: [shop, web, ops], rules: [{ port: 22, from: [ops] }, { port: 5432, from: [web] }] }';
    await writeFile(join(checkout, 'design.yaml'), design);
    await terraform('plan', '-out=tfplan', ...variables('after'));
  });

  afterAll(() => backend?.close());

  const OPENED = () => [`opened unlabelled pod in ${program}-ops > unlabelled pod in ${program}-shop tcp/22`];
  const leftOver = async () => (await readdir(scratch)).filter((name) => name.startsWith('driftwall'));

  it('is only "may" as JSON', async () => {
    await writeFile(join(home, 'plan.json'), await terraform('show', '-json', 'tfplan'));
    const report = await driftwall('preview', join(home, 'plan.json'));
    expect(flowsOf(report)).toEqual([expect.stringMatching(/^opened .* tcp\/22\?$/)]);
    expect(notesOf(report)).toContain('give the saved plan');
  });

  it('is exact by a second plan, which touches neither the checkout, the backend nor the reports', async () => {
    const folders = [checkout, join(home, `${program}-reports`)];
    const before = await Promise.all(folders.map(contentsOf));
    backend.requests.length = 0;
    const report = await driftwall('preview', 'tfplan');
    expect(notesOf(report)).toBe('');
    expect(flowsOf(report)).toEqual(OPENED());
    expect(changesOf(report)).toEqual([`create ${program}-ops`, 'update db']);
    expect(checksOf(report)).toEqual(['deny-by-default', 'deny-by-default']);
    expect(backend.requests).toEqual([]);
    expect(await Promise.all(folders.map(contentsOf))).toEqual(before);
    expect(await leftOver()).toEqual([]);
  });

  /** The real program, with a line of shell that runs after its `plan`. */
  async function wrapped(line) {
    const path = join(home, `${program}-wrapper`);
    await writeFile(path, `#!/bin/sh\n"${file}" "$@" || exit\nif [ "$1" = plan ]; then ${line}; fi\n`);
    await chmod(path, 0o755);
    return path;
  }

  it('falls back to "may" when the second plan fails, and says why', async () => {
    const report = await driftwall(
      'preview',
      'tfplan',
      '--terraform',
      await wrapped(`echo "Error: No login: marker-${program}" >&2; exit 1`),
    );
    expect(flowsOf(report)).toEqual([expect.stringMatching(/^opened .* tcp\/22\?$/)]);
    expect(notesOf(report)).toMatch(/second plan failed.*No login/);
  });

  it('leaves nothing when killed, and has no plan or state on the disk even before that', async () => {
    const signal = join(home, `${program}-planned`);
    const wrapper = await wrapped(`touch "${signal}"; sleep 600`);
    const options = { cwd, env, stdio: 'ignore', detached: true };
    const child = spawn(process.execPath, commandLine('preview', 'tfplan', '--terraform', wrapper), options);
    try {
      await vi.waitUntil(() => existsSync(signal), { timeout: 120_000, interval: 200 });
      const files = await contentsOf(join(scratch, (await leftOver())[0]));
      expect(Object.keys(files)).toContain('second-plan');
      const regular = Object.keys(files).filter((name) => files[name] && !name.includes('.terraform/'));
      expect(regular.filter((name) => /plan|state|tfvars/.test(name))).toEqual([]);
    } finally {
      process.kill(-child.pid, 'SIGKILL');
    }
    await once(child, 'exit');
    await vi.waitUntil(async () => (await leftOver()).length === 0, { timeout: 20_000, interval: 100 });
  });

  it('is refused by name when it is cut off', async () => {
    await writeFile(join(home, 'cut'), (await readFile(join(cwd, 'tfplan'))).subarray(0, 500));
    expect(await driftwall('preview', join(home, 'cut'))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('cut off'),
    });
  });

  it('does, once applied, what the preview said', async () => {
    const [preview, before] = [await driftwall('preview', 'tfplan'), await driftwall('check')];
    await terraform('apply', 'tfplan');
    const after = await driftwall('check');
    const news = after.findings.filter(({ id }) => !before.findings.some((old) => old.id === id));
    expect(news.map(({ id }) => id)).toEqual(preview.findings.map(({ id }) => id));

    const { changes } = await driftwall('diff', '--since', before.run.id);
    expect(flowsOf({ planned: changes })).toEqual(flowsOf(preview));
    const ingressOf = (all) => all.flatMap((one) => one.changes).find(({ attribute }) => attribute === 'ingress');
    expect(ingressOf(changes)).toEqual(ingressOf(preview.planned));
  });

  it('judges a new service and a new manifest, whatever the server will choose for them', async () => {
    await writeFile(
      join(cwd, 'more.tf'),
      `resource "kubernetes_service_v1" "db" {
        metadata {
          name      = "db"
          namespace = local.ids.web
        }
        spec {
          type     = "LoadBalancer"
          selector = { app = "db" }
          port { port = 5432 }
        }
      }
      resource "kubernetes_manifest" "web" {
        manifest = {
          apiVersion = "networking.k8s.io/v1"
          kind       = "NetworkPolicy"
          metadata   = { name = "https", namespace = local.ids.shop }
          spec       = { podSelector = {}, ingress = [{ ports = [{ port = 443 }] }] }
        }
      }`,
    );
    await terraform('plan', '-out=tfplan', ...variables('after'));
    const report = await driftwall('preview', 'tfplan');
    expect([notesOf(report), changesOf(report), checksOf(report)]).toEqual([
      '',
      ['create db', 'create https'],
      expect.arrayContaining(['open-load-balancer']),
    ]);
    expect(flowsOf(report)).toContain(`opened 203.0.113.7 > unlabelled pod in ${program}-shop tcp/443`);
  });
});
