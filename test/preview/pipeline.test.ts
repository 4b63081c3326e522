import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { deployed } from '../lambda/support.ts';
import { SHOP_STATE } from '../platforms/nsx-v/shop.ts';
import { folderWith, serving, targetFor } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';
import { stateOf } from '../support/resources.ts';
import { planBetween, resourcesIn, Sensitive } from './plans.ts';
import { COMPUTED, DB, newRule, RDP, SHOP, shop } from './shop.ts';
import { flowsOf } from './support.ts';

const driftwall = await builtCommandLine();

/** Two NSX managers. The plan adds RDP to the database, in the state of the first. */
async function project(config = {}) {
  const estate = shop();
  const { credentials } = estate.manager;
  const [state] = estate.states();
  const [prod, lab] = [await serving(simulateNsx(estate.manager).simulator), await serving(() => ({ status: 401 }))];
  const after = resourcesIn(state);
  after[SHOP].rule.push(newRule({ name: 'rdp', from: ['203.0.113.0/24'], to: [DB], services: [RDP] }));
  const targets = Object.entries({ prod, lab }).map(([name, { url }]) =>
    targetFor('nsx-t', url, credentials, { name, states: [`./${name}.tfstate`] }),
  );
  const cwd = await folderWith({
    'driftwall.yaml': stringify({ targets, policies: ['policy.yaml'], reports: './reports', ...config }),
    'policy.yaml': { flows: [{ id: 'no-rdp', from: 'any', to: 'group:db', service: 'tcp/3389', expect: 'deny' }] },
    'prod.tfstate': state,
    'lab.tfstate': stateOf({}),
    'plan.json': planBetween(resourcesIn(state), after),
    'new.json': planBetween({}, { 'nsxt_policy_group.new': { ...COMPUTED, display_name: 'new' } }),
  });
  return { cwd, run: (...args) => driftwall(args, { cwd, env: credentials }) };
}

describe('driftwall preview', () => {
  it("finds the plan's own target, writes the comment, stores nothing, and exits as check does", async () => {
    const { cwd, run } = await project();
    expect(await run('preview', 'plan.json', '--output', 'markdown=comment.md')).toMatchObject({ code: 2, stderr: '' });
    const comment = await readFile(join(cwd, 'comment.md'), 'utf8');
    expect(comment).toMatch(/Opens outside → db-01 on tcp\/3389, by rule rdp.*Closes nothing.*Breaks no-rdp/s);
    expect(existsSync(join(cwd, 'reports'))).toBe(false);
    expect((await run('preview', 'plan.json', '--fail-on', 'critical', '--state', 'prod.tfstate')).code).toBe(0);
  });

  it("shows a team its own findings, and all of the plan's changes", async () => {
    const teams = ['prod', 'lab'].map((name) => ({ name, states: [`./${name}.tfstate`] }));
    const { run } = await project({ teams });
    const reportFor = async (team) =>
      JSON.parse((await run('preview', 'plan.json', '--team', team, '-f', 'json')).stdout);
    expect(await reportFor('prod')).toMatchObject({ findings: [{ teams: ['prod'] }] });
    expect(await reportFor('lab')).toMatchObject({ findings: [] });
  });

  it('asks which target is meant when nothing tells', async () => {
    const { run } = await project();
    expect(await run('preview', 'new.json')).toMatchObject({ code: 1, stdout: expect.stringContaining('--target') });
    expect((await run('preview', 'new.json', '--target', 'prod')).code).toBe(0);
  });

  it('is pointed to by check --plan, which does not judge updates', async () => {
    const { run } = await project();
    const { stdout } = await run('check', '--target', 'prod', '--plan', 'plan.json');
    expect(stdout).toMatch(/does not judge updates[\s\S]*driftwall\s+preview/);
  });
});

it('--invoke judges in the stack, which is sent no secret, and stores and tells nothing', async () => {
  const aws = await deployed();
  aws.onStart = (id) => aws.run(id).catch(() => 'no report is stored');
  const [before, after] = [resourcesIn(SHOP_STATE), resourcesIn(SHOP_STATE)];
  const postgres = Object.values(after).find(({ name }) => name === 'shop-postgres');
  Object.assign(postgres, { ports: '22,5432', description: new Sensitive('marker-1'), unread: 'marker-2' });
  after['aws_db_instance.main'] = { password: 'marker-3' };
  const plan = { ...planBetween(before, after), variables: { password: { value: 'marker-4' } } };
  const cwd = await folderWith({ 'plan.json': plan });

  const { code, stdout } = await driftwall(['preview', 'plan.json', '--invoke', '-t', 'west', '-f', 'json'], { cwd });
  expect([code, flowsOf(JSON.parse(stdout))]).toEqual([0, ['opened app-01 > db-01 tcp/22']]);
  expect(aws.storedText() + JSON.stringify(aws.logs)).not.toContain('marker');
  expect([...aws.s3.objects.keys()].filter((key) => key.startsWith('own/reports'))).toEqual([]);
  expect([aws.digests, aws.logs.filter(({ _aws }) => _aws)]).toEqual([[], []]);
});
