import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { EXAMPLES } from '../policy/support.ts';
import { folderWith } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();
const flows = await readFile(`${EXAMPLES}/flows.yaml`, 'utf8');
const CONFIG = 'targets: [{ name: n, kind: nsx-t, url: "http://127.0.0.1:1", states: s.tfstate }]\npolicies: p.yaml\n';

test('the examples pass, each entry has a test, and no configuration is needed', async () => {
  const { code, stdout } = await driftwall(['policy', 'test', EXAMPLES]);
  expect(stdout).toMatch(/\n\n6 tests: 6 passed, 0 failed.\n$/);
  expect(code).toBe(0);
});

test("a failed expectation exits 2, with its line and a packet, from the configuration's policies", async () => {
  const broken = flows.replace(
    'from: group:jump, service: tcp/22 }\n      default',
    'service: tcp/22 }\n      default',
  );
  const cwd = await folderWith({ 'driftwall.yaml': CONFIG, 'p.yaml': broken });
  const { code, stdout } = await driftwall(['policy', 'test'], { cwd });
  expect(stdout).toContain('FAIL  only-api-and-jump-reach-db: the intended rules pass (p.yaml:14)');
  expect(stdout).toMatch(/rule admin allows it. Such as .* → db-01 \(10.20.3.11\) on tcp\/22/);
  expect(code).toBe(2);
});

test.each([
  [['policy', 'test', 'p.yaml'], flows.replace(/^tests:.*/ms, ''), /There are no tests/],
  [['policy', 'test', 'p.yaml'], flows.replace('expect: deny', 'expect: no'), /p.yaml:11: flows\[0\].expect/],
  [['check'], 'checks:\n  - { id: a, on: firewall-rule, require: rule.log }', /p.yaml:2: .*Did you mean logged/],
])('%j exits 1 on file %#', async (args, text, message) => {
  const cwd = await folderWith({ 'driftwall.yaml': CONFIG, 'p.yaml': text });
  expect(await driftwall(args, { cwd })).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
});
