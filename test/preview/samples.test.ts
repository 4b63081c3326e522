import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { liveEntry } from '../../lib/demo/nsx-shapes.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { filledFrom } from '../../lib/preview/second-plan.ts';
import { planOf } from '../../lib/state/plan-changes.ts';
import { parsePlan } from '../../lib/state/plan-file.ts';
import { stateOf } from '../support/resources.ts';
import { changesOf, checksOf, flowsOf, notesOf, preview } from './support.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), 'utf8');

/** A manager that holds what the plan takes to be there, and db-01. */
function managerFor({ resource_changes }) {
  const estate = new Blueprint();
  estate.denyByDefault();
  estate.vm('db-01', '10.0.3.11');
  estate.put('Service', '/infra/services/MySQL', { service_entries: [liveEntry('TCP/3306')], _create_user: 'system' });
  for (const { before } of resource_changes.map(({ change }) => change)) {
    const { path, display_name, criteria, rule, category, group_type } = before ?? {};
    const expression = criteria?.map(({ ipaddress_expression: [list] }) => ({
      resource_type: 'IPAddressExpression',
      ...list,
    }));
    if (criteria) estate.put('Group', path, { display_name, expression, group_type: group_type ? [group_type] : [] });
    if (rule) estate.put('SecurityPolicy', path, { display_name, category, sequence_number: 0 });
    for (const { tag: _, ...one } of rule ?? []) estate.put('Rule', one.path, one);
  }
  return estate.manager;
}

function previewSample(name, second, options = {}) {
  const plan = JSON.parse(fixture(name));
  const manager = managerFor(plan);
  const recorded = new Map(plan.resource_drift?.map(({ address, change }) => [address, change.before]));
  const resources = plan.resource_changes
    .filter(({ change }) => change.before && !change.importing)
    .map(({ address, previous_address = address, type, change }, index) => [
      address.includes('[') || address.startsWith('module') ? `${type}.r${index}` : previous_address,
      recorded.get(address) ?? change.before,
    ]);
  const exact = () =>
    filledFrom(planOf(parsePlan(fixture(name), name)), [
      { second: parsePlan(fixture(`${second}.second`), second), restore: (text) => text },
    ]);
  return preview({
    kind: 'nsx-t',
    simulator: simulateNsx(manager).simulator,
    credentials: manager.credentials,
    state: stateOf(Object.fromEntries(resources)),
    plan,
    refine: second && exact,
    ...options,
  });
}

const NO_SSH_FROM_OUTSIDE = {
  config: { policies: ['policy.yaml'] },
  files: {
    'policy.yaml': {
      flows: [{ id: 'no-ssh-in', from: '198.51.100.0/24', to: 'vm:db-01', service: 'tcp/22', expect: 'deny' }],
    },
  },
};

const toDb = (report) => flowsOf(report).filter((flow) => flow.includes('> db-01'));

describe('with its second plan', () => {
  it('a rule inserted with a new group is one change, and opens that group alone', async () => {
    const report = await previewSample('new-group', 'new-group', NO_SSH_FROM_OUTSIDE);
    expect(report).toMatchObject({ status: 'clean', findings: [], warnings: [], unchecked: [] });
    expect(changesOf(report)).toEqual(['create ops', 'create ssh']);
    expect(flowsOf(report)).toEqual(['opened 10.9.0.1 > db-01 tcp/22']);
    expect(report.planned[0]).toMatchObject({
      address: 'nsxt_policy_security_policy.shop',
      flows: [{ ruleName: 'ssh' }],
    });
  });

  it('the same first plan opens every address when the set also holds 0.0.0.0/0', async () => {
    const report = await previewSample('new-group', 'new-group-and-any', NO_SSH_FROM_OUTSIDE);
    expect(flowsOf(report)).toContain('opened 203.0.113.7 > db-01 tcp/22');
    expect(flowsOf(report).filter((flow) => !/^opened .* tcp\/22$/.test(flow))).toEqual([]);
    expect(checksOf(report)).toEqual(['no-ssh-in']);
  });

  it('each group of a module goes to its own rule', async () => {
    const report = await previewSample('yaml-module', 'yaml-module');
    expect(flowsOf(report).sort()).toEqual(['opened 10.9.0.1 > db-01 tcp/22', 'opened 198.51.100.1 > db-01 tcp/3306']);
    expect(changesOf(report)).toEqual(['create ops', 'create partner', 'create ssh', 'update sql']);
  });

  it('a move, import, forget, delete and replacement change nothing, but a hand-made deny goes', async () => {
    const report = await previewSample('lifecycle', 'lifecycle');
    expect(flowsOf(report)).toEqual(['opened 10.0.5.9 > db-01 tcp/22']);
    expect(report.findings).toMatchObject([
      { check: 'removes-hand-made-deny', severity: 'high', object: { name: 'stop-backup-9' } },
    ]);
    expect(notesOf(report)).toContain('forgets nsxt_policy_security_policy.quarantine');
  });
});

describe.each([false, true])('from the JSON alone, sent to the stack: %s', (isSent) => {
  it('an unknown source may be anyone, on the known port alone', async () => {
    const report = await previewSample('new-group', undefined, { ...NO_SSH_FROM_OUTSIDE, isSent });
    expect(toDb(report).slice(0, 2)).toEqual(['opened 10.9.0.1 > db-01 tcp/22?', 'opened 203.0.113.7 > db-01 tcp/22?']);
    expect(flowsOf(report).filter((flow) => !/^opened .* tcp\/22\?$/.test(flow))).toEqual([]);
    expect(report.planned[0].detail).toContain('names nsxt_policy_group.ops');
    expect(report.findings).toMatchObject([{ check: 'no-ssh-in', flows: [{ certain: false }] }]);
    expect(notesOf(report)).toContain('give the saved plan');
  });

  it('a known source that vanished with its set may lose its traffic', async () => {
    const flows = toDb(await previewSample('yaml-module', undefined, { isSent }));
    expect(flows).toEqual(
      expect.arrayContaining([
        'opened 203.0.113.7 > db-01 tcp/22?',
        'opened 203.0.113.7 > db-01 tcp/3306?',
        'closed 10.0.1.1 > db-01 tcp/3306?',
      ]),
    );
    expect(flows.filter((flow) => !flow.endsWith('?'))).toEqual([]);
  });

  it('the loss of a hand-made deny is certain beside a may', async () => {
    const report = await previewSample('lifecycle', undefined, { isSent });
    expect(flowsOf(report).filter((flow) => !flow.endsWith('tcp/3306?'))).toEqual(['opened 10.0.5.9 > db-01 tcp/22']);
    expect(flowsOf(report)).toContain('opened 203.0.113.7 > db-01 tcp/3306?');
    expect(checksOf(report)).toEqual(['removes-hand-made-deny']);
  });
});
