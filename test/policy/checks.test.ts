import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadPlatform } from '../../lib/platforms/index.ts';
import { placementsOn } from '../../lib/policy/views/index.ts';
import { checkAfter } from '../platforms/vsphere/support.ts';
import { check } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { checkNsx, EXAMPLES, foundBy, messages, shop } from './support.ts';

const DOMAIN = '/infra/domains/default';
const SHARED = `${DOMAIN}/security-policies/shared`;

const checkOf = (keys) => ({ checks: [{ id: 'mine', on: 'firewall-rule', ...keys }] });

/** The names of the objects of which an expression holds. */
async function selected(where, { on = 'firewall-rule', estate = shop() } = {}) {
  const report = await checkNsx({ estates: { nsx: estate }, policy: checkOf({ on, where, require: false }) });
  expect(report.problems).toEqual([]);
  return foundBy('mine', report);
}

describe('the neutral rule', () => {
  test.each([
    ['rule.action == "deny"', ['default-layer3-rule', 'default_rule', 'no-guests-on-jump']],
    ['!rule.managed && !rule.built_in', ['temp-rdp']],
    ['rule.is_default', ['default-layer3-rule', 'default_rule']],
    ['rule.is_default && rule.on_gateway', ['default_rule']],
    ['rule.sources == ["web"] && "api" in rule.destinations && rule.services == ["shop-api"]', ['web-to-api']],
    ['rule.policy == "shop" && "db" in rule.applied_to && rule.any_source', ['api-to-db', 'customers-to-web']],
    ['rule.position + 1 == 5 && !rule.on_gateway', ['temp-rdp']],
    ['rule.matchesService("tcp/3000-4000") && !rule.any_service', ['office-in', 'temp-rdp']],
    ['rule.from_outside && rule.matchesDestination("vm:db-01") && !rule.built_in', ['api-to-db']],
    ['rule.matchesSource("10.80.1.1") && !rule.any_source', ['office-in', 'office-to-jump', 'temp-rdp']],
    ['rule.name.upperAscii().matches("^TEMP-")', ['temp-rdp']],
  ])('%s', async (where, names) => {
    expect(await selected(where)).toEqual(names);
  });

  test('what a rule means counts, not how it is spelled', async () => {
    const estate = shop();
    const halves = estate.addressGroup('halves', '0.0.0.0/1', '128.0.0.0/1');
    const ports = [estate.service('tcp', 'TCP/1-65535'), estate.service('udp', 'UDP/1-65535')];
    estate.putRule(SHARED, { name: 'wide', from: [halves], services: ports }, 60);
    estate.putRule(SHARED, { name: 'not-office', from: [`${DOMAIN}/groups/office`] }, 70).sources_excluded = true;
    const inShared = 'rule.policy == "shared" && ';
    expect(await selected(`${inShared}rule.any_source && rule.any_service`, { estate })).toEqual(['wide']);
    expect(await selected(`${inShared}rule.from_outside`, { estate })).toEqual(['not-office', 'wide']);
  });

  test('a rule whose members cannot be known passes only if it would either way', async () => {
    const estate = shop();
    const unknown = { from: [`${DOMAIN}/groups/elsewhere`] };
    estate.putRule(SHARED, { name: 'ssh', ...unknown, services: ['/infra/services/SSH'] }, 60);
    estate.putRule(SHARED, { name: 'https', ...unknown, services: ['/infra/services/HTTPS'] }, 70);
    const report = await checkNsx({ estates: { nsx: estate }, config: { policies: `${EXAMPLES}/rules.yaml` } });
    expect(report.findings.filter(({ check }) => check === 'no-remote-login-from-outside')).toMatchObject([
      { title: 'SSH and RDP must not be open to the outside: rule ssh in shared may not comply' },
    ]);
  });

  test('a finding names the rule and its resource, and keeps its id when the rule moves', async () => {
    const policy = checkOf({ require: 'rule.name != "web-to-api"', severity: 'LOW', message: 'Not that one.' });
    const moved = shop();
    moved.putRule(SHARED, { name: 'first' }, 1);
    const [before, after] = [await checkNsx({ policy }), await checkNsx({ policy, estates: { nsx: moved } })].map(
      ({ findings }) => findings.find(({ check }) => check === 'mine'),
    );
    expect(before).toMatchObject({
      kind: 'policy',
      severity: 'low',
      title: 'Not that one: rule web-to-api in shop',
      address: 'nsxt_policy_security_policy.shop',
      object: { type: 'firewall-rule', name: 'web-to-api' },
    });
    expect(after.id).toBe(before.id);
  });
});

describe('other objects', () => {
  test('managed or not, under any of their names', async () => {
    const where = '!vm.managed && object.name == virtual_machine.name && vm.tag.exists(t, t.scope == "tier")';
    expect(await selected(where, { on: 'virtual-machine' })).toEqual(['build-07']);
  });

  test('addresses can be tested for containment', async () => {
    const where = 'vm.interfaces.exists(nic, nic.addresses.exists(a, a.inCidr("10.20.1.0/24")))';
    expect(await selected(where, { on: 'virtual-machine' })).toEqual(['web-01', 'web-02']);
  });

  test('the vSphere example finds a port group on the native VLAN', async () => {
    const config = { policies: `${EXAMPLES}/vsphere.yaml` };
    const report = await checkAfter(
      (estate) => Object.assign(estate.at('dvportgroup-23').config.defaultPortConfig.vlan, { vlanId: 1 }),
      { config },
    );
    expect(report.problems).toEqual([]);
    expect(foundBy('no-native-or-reserved-vlan', report)).toEqual([report.drift[0].object.name]);
  });

  test('a field that vCenter did not report is unknown, not unset', async () => {
    const files = { 'p.yaml': stringify(checkOf({ on: 'virtual-machine', require: 'vm.resource_pool_id != "x"' })) };
    const report = await checkAfter(undefined, { files, config: { policies: 'p.yaml' } });
    expect(messages(report)).toMatch(/could not judge VM ubuntu-template. .*did not report its resource_pool_id/);
  });

  test('a secret field cannot be reached through lookUp', async () => {
    // With its type written out, it is refused at load.
    const require = 'size(lookUp("virtual-" + "machine", vm.moid).extra_config_private) >= 0';
    const files = { 'p.yaml': stringify(checkOf({ on: 'virtual-machine', require })) };
    const report = await checkAfter(undefined, { files, config: { policies: 'p.yaml' } });
    expect(messages(report)).toMatch(/Check mine could not judge .* the object from lookUp does not have/);
  });

  test.each(SCENARIOS)('every field of every type of $kind can be read', async ({ start, ...scenario }) => {
    const checks = placementsOn(await loadPlatform(scenario.kind)).map(({ view }) => {
      const names = [...view.fields].flatMap(([name, { secret }]) => (secret ? [] : `object.${name}`));
      const where = view.fields.has('unreported') ? 'size(object.unreported) == 0' : true;
      return { id: `all-${view.name}`, on: view.name, where, require: `size([${names}]) == 0` };
    });
    const files = { 'p.yaml': stringify({ checks }) };
    const report = await check({ ...scenario, ...start(true), files, config: { policies: 'p.yaml' } });
    expect(report.problems).toEqual([]);
    expect(report.findings.filter(({ check }) => check?.startsWith('all-')).length).toBeGreaterThan(2);
    expect(new Set(report.findings.map(({ id }) => id)).size).toBe(report.findings.length);
  });
});

describe('an error is a problem, never a pass', () => {
  const hundred = `[${Array(100).fill(1)}]`;
  test.each([
    ['rule.name', 'its result is not true or false'],
    ['rule.position > "1"', '> cannot be applied to (int, string) at character'],
    ['{"a": 1}.b == 1', 'there is no b'],
    ['{"a": 1}[rule.id] == 1', 'a key is absent'],
    ['int(rule.id) == 1', 'a value is not of a type or range'],
    ['rule.id.inCidr("10.0.0.0/8")', 'inCidr needs an address'],
    ['rule.matchesSource("group:nobody")', 'No group is named nobody'],
    [`${hundred}.all(a, ${hundred}.all(b, ${hundred}.all(c, true))) || true`, 'more than the limit of 100000 steps'],
    [`[[1]]${'.map(a, a + a)'.repeat(60)}.exists(a, 2 in a)`, 'more than the limit of 100000 steps'],
    [`[1]${'.map(a, [a, a])'.repeat(60)}.all(a, a == a)`, 'more than the limit of 100000 steps'],
    [`["a"]${'.map(a, a + a)'.repeat(60)}[0].contains("b")`, 'more than the limit of 100000 steps'],
  ])('expression %#', async (require, message) => {
    const report = await checkNsx({ policy: checkOf({ require }) });
    expect(report.status).toBe('incomplete');
    expect(report.problems).toEqual([{ target: 'nsx', message: expect.stringContaining(message) }]);
    expect(messages(report)).not.toContain('/infra/');
  });

  test('the other objects are still judged', async () => {
    const failing = await checkNsx({ policy: checkOf({ require: '1 / (rule.position - 1) < 0' }) });
    expect(messages(failing)).toContain('could not judge rule office-to-jump in shared');
    expect(foundBy('mine', failing)).toContain('temp-rdp');
  });

  test('with a state unread, nothing is called unmanaged', async () => {
    const report = await checkNsx({ policy: checkOf({ require: 'rule.managed' }), files: { 'nsx-9.tfstate': '{' } });
    expect(foundBy('mine', report)).toEqual([]);
    expect(messages(report)).toMatch(/could not judge rule .*temp-rdp.*whether it is managed is not known/);
  });
});
