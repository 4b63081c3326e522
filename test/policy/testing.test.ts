import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { runPolicyTests } from '../../lib/policy/testing/run-tests.ts';
import { folderWith } from '../support/check.ts';

const POLICIES = stringify({
  checks: [
    { id: 'logs', on: 'firewall-rule', require: 'rule.logged && rule.managed' },
    { id: 'owned', on: 'service', where: 'service.parent_name == "shop"', require: 'service.labels.team != ""' },
    { id: 'cpus', on: 'virtual-machine', require: 'vm.num_cpus <= 8' },
  ],
  flows: [
    { id: 'shut', from: 'any', to: 'vm:db', service: 'tcp/22', expect: 'deny' },
    { id: 'open', from: '10.0.0.0/24', to: '10.0.1.0/24', service: 'tcp/443', expect: 'allow' },
  ],
});

async function faultsOf(one) {
  const folder = await folderWith({ 'p.yaml': POLICIES, 't.yaml': stringify({ tests: [{ name: 'it', ...one }] }) });
  return (await runPolicyTests(['.'], folder)).results[0].faults.join('\n');
}

const vms = { db: '10.0.1.5' };
const ssh = { name: 'ssh', action: 'allow', service: 'tcp/22' };
const https = { name: 'https', action: 'allow', service: 'tcp/443' };

test.each([
  ['logs', { firewall: { rules: [{ ...ssh, logged: true }] } }, 'pass'],
  ['logs', { firewall: { rules: [{ ...ssh, logged: true, managed: false }] } }, 'fail'],
  ['cpus', { objects: [{ name: 'a', num_cpus: 8 }, { name: 'unset' }] }, 'pass'],
  ['cpus', { objects: [{ name: 'a', num_cpus: 9 }] }, 'fail'],
  ['owned', { objects: [{ name: 'a', parent_name: 'shop', labels: { team: '' } }] }, 'fail'],
  ['owned', { objects: [{ name: 'a', parent_name: 'lab' }] }, 'pass'],
  ['shut', { firewall: { vms } }, 'fail'],
  ['shut', { firewall: { vms, rules: [https], default: 'deny' } }, 'pass'],
  ['shut', { firewall: { vms, rules: [ssh], default: 'deny' } }, 'fail'],
  ['shut', { firewall: { vms, rules: [{ ...ssh, enabled: false }], default: 'deny' } }, 'pass'],
  ['shut', { firewall: { vms, rules: [{ ...ssh, direction: 'out' }], default: 'deny' } }, 'pass'],
  ['shut', { firewall: { vms, rules: [{ name: 'first', action: 'deny', to: 'vm:db' }, ssh] } }, 'pass'],
  ['open', { firewall: { rules: [https], default: 'deny' } }, 'pass'],
  ['open', { firewall: { rules: [{ ...https, from: '10.0.0.0/25' }], default: 'deny' } }, 'fail'],
])('%s on %j is a %s, and not the other', async (policy, example, outcome) => {
  expect(await faultsOf({ policy, ...example, expect: outcome })).toBe('');
  expect(await faultsOf({ policy, ...example, expect: outcome === 'pass' ? 'fail' : 'pass' })).toMatch(/^Expected a/);
});

test('a failure for another reason than the one expected fails the test', async () => {
  const firewall = { rules: [ssh, https] };
  expect(await faultsOf({ policy: 'logs', firewall, expect: 'fail', findings: 'ssh' })).toContain(
    'Rule https in example fails',
  );
});

test.each(['pass', 'fail'])('a problem is not the %s that a test expects', async (outcome) => {
  const objects = [{ name: 'a', parent_name: 'shop' }];
  expect(await faultsOf({ policy: 'owned', objects, expect: outcome })).toContain('there is no team');
  expect(await faultsOf({ policy: 'shut', firewall: {}, expect: outcome })).toContain('No VM is named db');
});

test.each([
  [{ policy: 'log', firewall: {} }, /t.yaml:3: .*Did you mean logs\?/],
  [{ policy: 'logs' }, /t.yaml:2: .*either firewall or objects/],
  [{ policy: 'logs', objects: [{ name: 'a' }] }, /t.yaml:4: .*Give "firewall"/],
  [{ policy: 'logs', firewall: {} }, /t.yaml:4: .*at least one rule/],
  [{ policy: 'cpus', firewall: {} }, /t.yaml:2: .*under "objects"/],
  [{ policy: 'cpus', objects: [{ name: 'a', num_cpu: 9 }] }, /t.yaml:6: .*Did you mean num_cpus\?/],
  [{ policy: 'cpus', objects: [{ name: 'a', num_cpus: 'nine' }] }, /t.yaml:6: .*expected a number/],
  [{ policy: 'cpus', objects: [{ name: 'a' }, { name: 'a' }] }, /t.yaml:6: .*two objects have this name/],
  [{ policy: 'shut', firewall: { rules: [{ ...ssh, to: 'vm:bd' }], vms } }, /t.yaml:9: .*has no vm bd/],
])('a bad example is refused: %j', async (one, message) => {
  await expect(faultsOf({ ...one, expect: 'pass' })).rejects.toThrow(message);
});
