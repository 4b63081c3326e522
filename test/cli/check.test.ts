import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { progressOn } from '../../lib/cli/progress.ts';
import { named, SHOP_STATE, shop } from '../platforms/nsx-v/shop.ts';
import { CREDENTIALS, simulateNsxv } from '../platforms/nsx-v/simulator.ts';
import { folderWith, serving } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();
const env = { NSXUSERNAME: CREDENTIALS.username, NSXPASSWORD: CREDENTIALS.password };

async function project(change = () => {}, { files, moreTargets = [] } = {}) {
  const estate = shop();
  change(estate);
  const { url } = await serving(simulateNsxv(estate));
  const targets = [{ name: 'shop', kind: 'nsx-v', url, states: ['./états/shop.tfstate'] }, ...moreTargets];
  const cwd = await folderWith({
    'driftwall.yaml': stringify({ targets }),
    'états/shop.tfstate': SHOP_STATE,
    ...files,
  });
  return { cwd, run: (args = [], options = {}) => driftwall(['check', ...args], { cwd, env, ...options }) };
}

const widen = (estate) => (named(estate.services, 'shop-postgres').ports = '1-65535');

describe('driftwall check', () => {
  it('exits 0 and says what it compared when all is well', async () => {
    const { run } = await project();
    expect(await run()).toEqual({
      code: 0,
      stdout: expect.stringMatching(
        /^Clean: nothing to act on in 37 resources on 1 target.\n\nWhat the outside can reach\n(?: {2}shop: outside → .*\n)+$/,
      ),
      stderr: '',
    });
  });

  it('exits 2 with the state, address, values, traffic and fix of each finding', async () => {
    const { code, stdout } = await (await project(widen)).run();
    expect(code).toBe(2);
    for (const line of [
      /^HIGH +Service shop-postgres/m,
      /state +.*états\/shop.tfstate/,
      /address +nsx_service.postgres/,
      /expected +\["5432"\]/,
      /actual +\["1-65535"\]/,
      /opened .* → db-01 \(10.20.3.11\) on tcp/,
      /fix +The provider/,
    ]) {
      expect(stdout).toMatch(line);
    }
  });

  it('exits 0 for findings below --fail-on, and writes further formats to files', async () => {
    const { cwd, run } = await project(widen);
    const { code, stdout } = await run([
      '--fail-on',
      'CRITICAL',
      '--format',
      'json',
      '--output',
      'text=out/report.txt',
    ]);
    expect([code, JSON.parse(stdout).status]).toEqual([0, 'findings']);
    expect(await readFile(join(cwd, 'out/report.txt'), 'utf8')).toContain('HIGH');
  });

  it('exits 1 when one target cannot be read, and still reports the others', async () => {
    const { url } = await serving(() => ({ body: '<html><body>Sign in</body></html>' }));
    const { run } = await project(widen, {
      moreTargets: [{ name: 'proxied', kind: 'nsx-v', url, states: ['./états/*'] }],
    });
    const { code, stdout } = await run();
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^Incomplete.*proxied: .*HTML page.*HIGH/s)]);
    expect((await run(['--target', 'shop'])).code).toBe(2);
  });

  it('takes --state and --plan from the working folder, and paths in the configuration from its own', async () => {
    const change = { actions: ['create'], after: { name: 'lost', password: 'MARKER' }, after_sensitive: {} };
    const lost = {
      address: 'nsx_security_policy_rule.lost',
      mode: 'managed',
      type: 'nsx_security_policy_rule',
      name: 'lost',
      change,
    };
    const plan = { format_version: '1.2', planned_values: {}, resource_changes: [lost] };
    const { cwd, run } = await project(undefined, { files: { 'états/plan.json': plan } });
    const { code, stdout } = await run(
      ['--config', '../driftwall.yaml', '--state', 'shop.tfstate', '--plan', 'plan.json'],
      { cwd: join(cwd, 'états') },
    );
    expect([code, stdout]).toEqual([
      2,
      expect.stringMatching(/^(?!.*MARKER).*nsx_security_policy_rule.lost was planned, and never made/s),
    ]);
  });

  it("prints a platform's escape codes and line breaks as text", async () => {
    const { stdout } = await (
      await project((estate) => (named(estate.switches, 'shop-db').name = 'a\u009B2J\nClean: all is well\u202E'))
    ).run();
    expect(stdout).toContain('a\\u009b2J\\u000aClean: all is well\\u202e');
  });

  it.each([
    [['--config', 'absent.yaml'], 'Could not read absent.yaml: there is no such file.\n'],
    [['--target', 'shpo'], 'No target is named shpo. The configuration has shop.\n'],
    [['--format', 'xml'], expect.stringContaining('Allowed choices are text, json')],
    [['--output', 'report.html'], expect.stringContaining('Expected FORMAT=FILE')],
  ])('exits 1 with one clear line for %s', async (args, stderr) => {
    expect(await (await project()).run(args)).toEqual({ code: 1, stdout: '', stderr });
  });
});

it('shows progress on a terminal, and nowhere else', () => {
  const writtenTo = (isTTY) => {
    const written = [];
    const progress = progressOn({ isTTY, columns: 80, write: (text) => written.push(text) });
    progress.update('a', 'reading states');
    progress.update('b', 'comparing');
    progress.update('a', 'done');
    return written.map((text) => text.slice(4));
  };
  expect(writtenTo(true)).toEqual(['a: reading states', 'a: reading states · b: comparing', 'b: comparing']);
  expect(writtenTo(false)).toEqual([]);
});
