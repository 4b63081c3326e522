import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { night } from '../../history/runs.ts';
import { checkFolder, folderWith, serving, targetFor } from '../../support/check.ts';
import { stateOf } from '../../support/resources.ts';
import { freshEstate, natRule, nic, nsxtRule, recordedNatRule, recordedRule, ref, served, uuid, vm } from './estate.ts';
import { API_TOKEN, simulateVcd } from './simulator.ts';

/** The findings above `info` of a second night, after `change`. `prepare` comes before the first. */
async function secondNight(change, prepare = (_) => {}) {
  const estate = freshEstate();
  let manager;
  const { url } = await serving((request) => manager(request));
  const credentials = { token: API_TOKEN };
  const targets = [targetFor('vcd', url, credentials, { org: 'acme', vdc: 'prod' })];
  const folder = await folderWith({ 'driftwall.yaml': stringify({ targets, reports: 'reports' }) });
  let report;
  for (const [index, step] of [prepare, change].entries()) {
    step(estate);
    manager = simulateVcd(served(estate.live)).simulator;
    await writeFile(join(folder, 'main.tfstate'), JSON.stringify(stateOf(estate.resources)));
    ({ report } = await checkFolder(folder, credentials, { now: night(index + 1) }));
    expect(report.problems).toEqual([]);
  }
  return report.findings.filter(({ severity }) => severity !== 'info');
}

it('takes nothing that Terraform applied for a change by hand', async () => {
  const findings = await secondNight(({ live, resources }) => {
    // The provider puts an edge's whole list, and every rule gets a new id.
    const rules = [nsxtRule('ssh', 'ALLOW', { from: 'partners', ports: 'SSH' }), live.edge.userDefinedRules[0]];
    live.edge.userDefinedRules = rules.map((rule) => ({ ...rule, id: uuid(`second ${rule.name}`) }));
    resources['vcd_nsxt_firewall.edge'].rule = live.edge.userDefinedRules.map(recordedRule);
    live.natRules.push(natRule('in', '192.0.2.10', '10.10.0.11'));
    resources['vcd_nsxt_nat_rule.in'] = recordedNatRule(live.natRules[1]);
    live.groups[2].ipAddresses.push('203.0.113.0/24');
    resources['vcd_nsxt_ip_set.partners'].ip_addresses.push('203.0.113.0/24');
    live.vapps[0].Children.Vm.push(vm('db-02', [nic(0, 'data', '10.20.0.12')]));
    resources['vcd_vapp_vm.db2'] = { ...ref('vm', 'db-02'), vapp_name: 'shop', security_tags: ['db'] };
    resources['vcd_vapp_vm.web'].security_tags = ['db'];
    live.tags.db.push('db-02', 'web-01');
    live.groups[1].vms.push('db-02', 'web-01');
  });
  expect(findings).toEqual([]);
});

it('reports a hand edit of a group that a state only looks up', async () => {
  const findings = await secondNight(
    ({ live }) => live.groups[0].members.push(ref('network', 'data')),
    ({ resources }) => {
      resources['data.vcd_nsxt_security_group.web'] = resources['vcd_nsxt_security_group.web'];
      delete resources['vcd_nsxt_security_group.web'];
    },
  );
  expect(findings).toMatchObject([{ severity: 'critical', object: { name: 'web' } }]);
});

it('goes on reporting a hand-made NAT rule that a state starts to look up', async () => {
  const rule = natRule('in', '192.0.2.10', '10.10.0.11', { firewallMatch: 'BYPASS' });
  const findings = await secondNight(
    ({ resources }) => (resources['data.vcd_nsxt_nat_rule.in'] = recordedNatRule(rule)),
    ({ live }) => live.natRules.push(rule),
  );
  expect(findings).toContainEqual(
    expect.objectContaining({ kind: 'changed', object: expect.objectContaining({ name: 'in' }) }),
  );
});

it('reports a tag that put a hand-made VM into a managed group', async () => {
  const findings = await secondNight(
    ({ live }) => live.tags.db.push('stray') && live.groups[1].vms.push('stray'),
    ({ live }) => live.vapps[0].Children.Vm.push(vm('stray', [nic(0, 'data', '10.20.0.66')])),
  );
  expect(findings).toMatchObject([{ object: { name: 'stray' }, flows: [{ effect: 'opened', service: 'tcp/5432' }] }]);
});
