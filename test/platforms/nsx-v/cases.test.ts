import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, driftIn, hasShared, SHARED } from '../../support/check.ts';
import { CREDENTIALS, forAuditor, NOT_FOUND } from './simulator.ts';

const CASES = join(SHARED, 'platforms/nsx-v/cases');

/** Serves the shop's recorded replies, with those of `overlay` laid over them. */
async function checkCase(state, overlay = 'shop/live', request = undefined) {
  const routes = JSON.parse(readFileSync(join(CASES, 'shop/live/routes.json'), 'utf8'));
  const simulator = forAuditor(({ url }) => {
    const name = routes[url.pathname];
    const file = name && [overlay, 'shop/live'].map((folder) => join(CASES, folder, name)).find(existsSync);
    return file ? { body: readFileSync(file, 'utf8') } : NOT_FOUND;
  });
  const report = await check({
    kind: 'nsx-v',
    simulator,
    credentials: CREDENTIALS,
    state: readFileSync(join(CASES, state)),
    request,
  });
  expect(report.problems).toEqual([]);
  return report;
}

const summary = ({ kind, check, address, object }) => `${check ?? kind} ${address ?? object?.name}`;
const TO_INFRA = [0, 1, 2].map((index) => `changed nsx_security_policy_rule.to_infra[${index}]`);

describe.skipIf(!hasShared)('the recorded NSX-V cases (skipped without the shared folder)', () => {
  it.each(['state-v3.json', 'state-v4-flat.json', 'state-v4-typed.composed.json'])(
    'finds nothing with %s',
    async (state) => {
      expect(await checkCase(`shop/${state}`)).toMatchObject({
        findings: [],
        warnings: [],
        targets: [{ checked: 37 }],
      });
    },
  );

  it.each([
    ['rule-deleted', ['missing nsx_security_policy_rule.app_to_db'], []],
    ['action-flipped', ['changed nsx_security_policy_rule.deny[0]'], ['deny-by-default']],
    ['rule-added', ['unmanaged temp-ssh'], []],
    ['port-widened', ['changed nsx_service.postgres'], []],
    ['service-deleted', [...TO_INFRA, 'missing nsx_service.infra[1]'], []],
    ['group-deleted', [...TO_INFRA, 'missing nsx_security_group.infra'], ['dead-rule']],
    ['criteria-changed', ['changed module.db.nsx_security_group.this'], []],
    ['tag-detached', ['changed module.web.nsx_security_tag_attachment.vm[1]'], []],
    ['vm-excluded', ['unmanaged db-01'], ['firewall-bypass']],
    ['default-allow', [], ['deny-by-default']],
    ['precedence-raised', ['changed nsx_security_policy.deny'], ['shadowed-rule']],
    ['section-added', ['unmanaged Troubleshooting', 'unmanaged office-to-db'], []],
  ])('gets %s right', async (name, drift, checks) => {
    const report = await checkCase('shop/state-v3.json', `shop/drift/${name}`);
    expect(driftIn(report).map(summary).sort()).toEqual(drift);
    expect(report.findings.map(({ check }) => check)).toEqual(expect.arrayContaining(checks));
    expect(report.findings.filter(({ check }) => check === 'policy-not-enforced')).toEqual([]);
  });

  it('finds the sources that the provider dropped', async () => {
    const report = await checkCase('inbound-sources-dropped/state-v3.json', 'inbound-sources-dropped/live');
    expect(report.findings.filter(({ kind }) => kind === 'changed')).toMatchObject([
      { address: 'nsx_security_policy_rule.from_app', fix: expect.stringContaining('will not cure') },
    ]);
  });

  it('finds the empty policy of a rule that was never created, and names the rule from the plan', async () => {
    const plan = [{ address: 'nsx_security_policy_rule.web', type: 'nsx_security_policy_rule', name: 'web' }];
    const report = await checkCase('never-created/state-v3.json', 'never-created/live', { plan });
    expect(report.findings.map(summary)).toEqual(
      expect.arrayContaining(['empty-policy nsx_security_policy.web', 'missing nsx_security_policy_rule.web']),
    );
  });

  it("reads a real manager's policies, and passes over its hidden ones", async () => {
    const report = await checkCase('never-created/state-v3.json', 'captured');
    const policies = report.findings.filter(
      ({ kind, object }) => kind === 'unmanaged' && object.type === 'security-policy',
    );
    expect(policies.map(({ object }) => object.id).sort()).toEqual([
      'policy-104',
      'policy-105',
      'policy-109',
      'policy-110',
    ]);
  });
});
