// Runs many targets through the deployed state machine on moto: npx tsx bench/state-machine.ts [TARGETS]
import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { paginateGetExecutionHistory, SFNClient } from '@aws-sdk/client-sfn';
import { stringify } from 'yaml';
import { serve } from '../lib/demo/serve.ts';
import { reportSchema } from '../lib/findings/schema.ts';
import { PROJECT } from '../scripts/bundle.ts';
import { scenario } from '../test/platforms/nsx-v/scenario.ts';
import { startMoto } from '../test/real/support/moto.ts';
import { deploy, driftwall, executionArn, putObjects, putSecret } from '../test/real/support/moto-stack.ts';

const names = Array.from({ length: Number(process.argv[2] ?? 200) }, (_, site) => `site-${site}`);
const moto = await startMoto();
const { url, close } = await serve(scenario.start(true).simulator);
const folder = await mkdtemp(join(tmpdir(), 'driftwall-bench-'));

try {
  await putObjects(moto, 'tf-state', Object.fromEntries(names.map((name) => [`${name}/main.tfstate`, scenario.state])));
  const credentials = { secret: await putSecret(moto, 'nsx', scenario.credentials) };
  const targets = names.map((name) => ({
    name,
    kind: scenario.kind,
    url,
    credentials,
    states: `s3://tf-state/${name}/**`,
  }));
  await writeFile(join(folder, 'driftwall.yaml'), stringify({ targets }));
  const stack = await deploy(moto, folder, PROJECT);

  const startedAt = performance.now();
  const { stdout, stderr } = await moto.withPermissions(() => driftwall(moto, 'invoke', '--format', 'json'));
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  assert.equal(stderr, '');
  const report = reportSchema.parse(JSON.parse(stdout));
  assert.deepEqual(report.problems, []);
  const drifted = new Set(report.findings.filter(({ kind }) => kind === 'missing').map(({ target }) => target));
  assert.deepEqual(drifted, new Set(names));

  const client = new SFNClient(moto.settings);
  const events: (string | undefined)[] = [];
  for await (const page of paginateGetExecutionHistory(
    { client },
    { executionArn: executionArn(stack, report.run.id) },
  )) {
    events.push(...(page.events ?? []).map(({ type }) => type));
  }
  console.table({
    targets: report.targets.length,
    findings: report.findings.length,
    problems: report.problems.length,
    'states entered': events.filter((type) => type?.endsWith('StateEntered')).length,
    'history events': events.length,
    seconds,
  });
} finally {
  await Promise.all([moto.close(), close(), rm(folder, { recursive: true, force: true })]);
}
