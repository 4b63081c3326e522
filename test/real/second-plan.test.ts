// The second plan by itself, in the forms that a checkout can take. These plans only create, so they need no cluster.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadPlan } from '../../lib/run/preview-plan.ts';
import { HOLES } from '../../lib/state/plan-values.ts';
import { folderWith, serving } from '../support/check.ts';
import { runProgram } from '../support/program.ts';
import { kubernetesTools } from './support/kubernetes.ts';
import { condaTool } from './support/tools.ts';

const configuration = (values, more = '') => `
  terraform {
    required_providers {
      kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
    }
  }
  variable "host" {}
  provider "kubernetes" {
    alias = "east"
    host  = var.host
  }
  resource "kubernetes_namespace_v1" "ops" {
    provider = kubernetes.east
    count    = 1
    metadata { name = "ops-\${terraform.workspace}" }
  }
  resource "kubernetes_network_policy_v1" "db" {
    provider = kubernetes.east
    metadata { name = "db" }
    spec {
      policy_types = ["Ingress"]
      pod_selector {
        match_expressions {
          key      = "peer"
          operator = "In"
          values   = ${values}
        }
      }
    }
  }
  ${more}`;

const NAMESPACE = 'kubernetes_namespace_v1.ops[0].id';

describe.each(['terraform', 'tofu'])('the second plan of %s', (program) => {
  /** Runs `commands`, the last of which writes tfplan, and reads that. */
  async function planned(text, commands, variables = {}) {
    const tools = await kubernetesTools();
    const bin = program === 'tofu' ? await condaTool('opentofu', ['opentofu']) : tools;
    const cwd = await folderWith({ 'main.tf': text });
    const { url } = await serving(() => ({ status: 404 }));
    const env = { HOME: cwd, PATH: bin, CHECKPOINT_DISABLE: '1', TF_VAR_host: url, ...variables };
    for (const command of [['init', `-plugin-dir=${join(tools, '../plugins')}`], ...commands]) {
      if (typeof command === 'function') await command(cwd);
      else expect(await runProgram(join(bin, program), command, { cwd, env })).toMatchObject({ code: 0 });
    }
    const plan = await loadPlan(join(cwd, 'tfplan'), { environment: env });
    const { spec } = plan.changes.find(({ address }) => address.endsWith('.db')).after;
    return { values: spec[0].pod_selector[0].match_expressions[0].values, why: plan.inexact };
  }

  const PLAN = ['plan', '-out=tfplan'];

  it('keeps the workspace, the provider alias and a data folder of its own', async () => {
    const commands = [['workspace', 'new', 'prod'], PLAN];
    const variables = { TF_DATA_DIR: 'data', TF_CLI_ARGS_plan: '-lock-timeout=1s' };
    const { values } = await planned(configuration(`[${NAMESPACE}, "web"]`), commands, variables);
    expect(values).toEqual(['ops-prod', 'web']);
  });

  it('does not take the old value of what -replace replaces', async () => {
    const text = configuration(`[${NAMESPACE}, terraform_data.other.id]`, 'resource "terraform_data" "other" {}');
    const commands = [
      ['apply', '-auto-approve', '-target=terraform_data.other'],
      [...PLAN, '-replace=terraform_data.other'],
    ];
    expect(await planned(text, commands)).toEqual({
      values: HOLES.unknown,
      why: expect.stringContaining('stayed unknown'),
    });
  });

  it('takes nothing from a checkout that has changed since the plan', async () => {
    const edit = (cwd) => writeFile(join(cwd, 'main.tf'), configuration(`[${NAMESPACE}, "other"]`));
    expect(await planned(configuration(`[${NAMESPACE}]`), [PLAN, edit])).toEqual({
      values: HOLES.unknown,
      why: expect.stringContaining('main.tf has changed'),
    });
  });

  it.runIf(program === 'tofu')('falls back when the plan is encrypted', async () => {
    const TF_ENCRYPTION = `
      key_provider "pbkdf2" "key" { passphrase = "a passphrase for this test" }
      method "aes_gcm" "main" { keys = key_provider.pbkdf2.key }
      plan { method = method.aes_gcm.main }`;
    expect(await planned(configuration(`[${NAMESPACE}]`), [PLAN], { TF_ENCRYPTION })).toEqual({
      values: HOLES.unknown,
      why: expect.stringContaining('encrypted'),
    });
  });
});
