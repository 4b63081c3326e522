import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { named, SHOP_STATE, shop } from '../platforms/nsx-v/shop.ts';
import { CREDENTIALS, simulateNsxv } from '../platforms/nsx-v/simulator.ts';
import { folderWith, serving } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();
const env = { NSXUSERNAME: CREDENTIALS.username, NSXPASSWORD: CREDENTIALS.password };

async function project(simulator = simulateNsxv(shop())) {
  const { url } = await serving(simulator);
  const targets = [{ name: 'shop', kind: 'nsx-v', url, states: ['./shop.tfstate'] }];
  const cwd = await folderWith({
    'driftwall.yaml': stringify({ targets, reports: './reports' }),
    'shop.tfstate': SHOP_STATE,
  });
  const run = (...args) => driftwall(args, { cwd, env });
  const ask = (from, to, service, ...more) =>
    run('reach', '--target', 'shop', '--from', from, '--to', to, '--service', service, ...more);
  return { run, ask };
}

describe('driftwall reach', () => {
  it('prints the verdict and the deciding rule at each end, and exits 0 for a denial too', async () => {
    const { ask } = await project();
    const { code, stdout } = await ask('vm:web-01', 'vm:db-01', 'tcp/5432');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Denied: vm:web-01 → vm:db-01 on tcp\/5432\n/);
    expect(stdout).toMatch(
      /leaving the source +denied by rule deny-\w+ of shop-deny.*\n +entering the destination +denied by/,
    );
  });

  it('answers in JSON', async () => {
    const { ask } = await project();
    const { stdout } = await ask('group:shop-app', '10.20.3.11', 'tcp/5432', '--format', 'json');
    const decisions = ['source', 'destination'].map((at) => ({
      at,
      action: 'allow',
      ruleName: 'to-next-tier',
      policy: 'shop-app',
    }));
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'allow',
      firewalls: [{ flows: [{ to: { name: 'db-01' }, decisions }] }],
    });
  });

  it('asks the firewall as a stored run saw it', async () => {
    const estate = shop();
    let simulator = simulateNsxv(estate);
    const { run, ask } = await project((request) => simulator(request));
    const { id } = JSON.parse((await run('check', '--format', 'json')).stdout).run;
    named(estate.services, 'shop-postgres').ports = '1-65535';
    simulator = simulateNsxv(estate);
    const verdictWith = async (...more) =>
      JSON.parse((await ask('group:shop-app', 'vm:db-01', 'tcp/22', '-f', 'json', ...more)).stdout).verdict;
    expect([await verdictWith(), await verdictWith('--run', id)]).toEqual(['allow', 'deny']);
  });

  it.each([
    [['web-01', 'any', 'any'], '--from expects group:NAME, vm:NAME'],
    [['any', 'any', '22'], '--service expects tcp/22'],
    [['any', 'vm:db-99', 'any'], 'No VM is named db-99'],
  ])('exits 1 and says why for %j', async (question, message) => {
    const { ask } = await project();
    expect(await ask(...question)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  });

  it('gives no verdict when the rules cannot be read', async () => {
    const simulator = simulateNsxv(shop());
    const { ask } = await project((request) =>
      request.url.pathname.includes('/firewall/') ? { status: 403, body: '' } : simulator(request),
    );
    expect(await ask('any', 'vm:db-01', 'any')).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('403'),
    });
  });
});
