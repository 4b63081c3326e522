import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { runInStack } from '../../lib/lambda/gate-client.ts';
import { render } from '../../lib/report/formats/index.ts';
import { deployed } from '../lambda/support.ts';
import { handMadeShop } from '../platforms/nsx-t/hand-made.ts';
import { credentials, DOMAIN, Shop } from '../platforms/nsx-t/shop.ts';
import { check, checkFolder, folderWith, serving, targetFor } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';

const fileOf = (report) => render('imports', { report, rules: [] });
const blocksIn = (text) => text.match(/^import \{\n(?: {2}.*\n)+\}/gm) ?? [];
const addressesIn = (text) => blocksIn(text).map((block) => /to += (.*)/.exec(block)[1]);
const blocksInFixes = ({ findings }) => findings.flatMap(({ fix }) => blocksIn(fix.replace(/^ {4}/gm, '')));

test('each object has an address of its own, and policies come as parents of their rules', async () => {
  const addresses = addressesIn(await fileOf(await handMadeShop().check()));
  expect(addresses.map((address) => address.replace('nsxt_policy_', '').replace(/_[\da-f]{8}$/, '_HASH'))).toEqual([
    'gateway_policy_rule.legacy_new_rule_HASH',
    'group.group',
    'group.office_HASH',
    'group.outer',
    'group.x_resource_null_resource_y_file_etc_passwd_if',
    'parent_gateway_policy.legacy',
    'parent_security_policy.legacy',
    'parent_security_policy.other',
    'security_policy_rule.legacy_new_rule_HASH',
    'security_policy_rule.legacy_new_rule_HASH',
    'security_policy_rule.other_new_rule',
    'security_policy_rule.shared_new_rule',
    'service._8443',
  ]);
  expect(new Set(addresses).size).toBe(addresses.length);
});

test('names and ids stay text', async () => {
  const file = await fileOf(await handMadeShop().check());
  expect(file.split('\n').filter((line) => !/^(?:#.*|import \{| {2}(?:to|id) = .*|\}|)$/.test(line))).toEqual([]);
  expect(file).toContain(`id = "${DOMAIN}/groups/$\${odd}\\"id"`);
});

test.each(SCENARIOS)("on $kind, the file holds the very blocks that the findings' fixes offer", async (scenario) => {
  const report = await check({ ...scenario, simulator: scenario.start(true).simulator });
  expect(blocksIn(await fileOf(report)).sort()).toEqual([...new Set(blocksInFixes(report))].sort());
});

test("one state's share holds the groups and services that its rules need, and the same addresses", async () => {
  const shop = handMadeShop();
  const teams = [{ name: 'shop', states: ['./main.tfstate'] }];
  shop.at(`${DOMAIN}/security-policies/shared/rules/slipped-in`).destination_groups = [
    shop.live('Group', 'shop-db').path,
  ];
  const whole = await shop.check();
  const share = await shop.check(undefined, { config: { teams }, request: { teams: ['shop'] } });
  expect(share.imports.map(({ id }) => id.replace(/.*\//, ''))).toEqual(
    expect.arrayContaining(['slipped-in', 'outer', 'inner', '8443']),
  );
  expect(share.imports.map(({ name }) => name)).not.toContain('開発');
  expect(whole.imports).toEqual(expect.arrayContaining(share.imports));
});

test('two managers with the same objects get different addresses, each with its provider alias', async () => {
  const shop = handMadeShop();
  const { url } = await serving(simulateNsx(shop.manager).simulator);
  const stateFor = (alias) => JSON.stringify(shop.state).replaceAll('vmware/nsxt\\"]', `$&.${alias}`);
  const targets = ['east', 'west'].map((name) =>
    targetFor('nsx-t', url, credentials, { name, provider: `nsxt.${name}`, states: [`./${name}.tfstate`] }),
  );
  const files = {
    'driftwall.yaml': stringify({ targets }),
    'east.tfstate': stateFor('east'),
    'west.tfstate': stateFor('west'),
  };
  const file = await fileOf((await checkFolder(await folderWith(files), credentials)).report);
  expect(new Set(addressesIn(file)).size).toBe(26);
  expect(file).toContain('  provider = nsxt.west\n  to       = nsxt_policy_group.west_outer\n');
});

test('a sensitive value is in no address, and a block whose id holds one is commented out', async () => {
  const shop = new Shop();
  const [instance] = shop.state.resources.find(({ name }) => name === 'office').instances;
  instance.attributes.secret = 'Project-Falcon';
  instance.sensitive_attributes = [[{ type: 'get_attr', value: 'secret' }]];
  shop.put('Group', `${DOMAIN}/groups/Project-Falcon`);
  const report = await shop.check();
  const file = await fileOf(report);
  expect(file + JSON.stringify(report)).not.toMatch(/falcon/i);
  expect([blocksIn(file), file.includes('# import {')]).toEqual([[], true]);
});

test('an incomplete run says so, and not only that there is nothing to import', async () => {
  const report = await handMadeShop().check(undefined, { files: { 'cut.tfstate': '{' } });
  expect(await fileOf(report)).toMatch(/# This run is incomplete.*\n# .*\n\n# There is nothing to import/);
});

test('the blocks travel from the stack to the command that invoked it', async () => {
  const { manager, state } = handMadeShop();
  const { url } = await serving(simulateNsx(manager).simulator);
  const targets = [{ name: 'east', kind: 'nsx-t', url, credentials: { secret: 'nsx' }, states: 's3://states/east/**' }];
  const aws = await deployed({ config: { targets }, state });
  aws.secrets.nsx = JSON.stringify(credentials);
  aws.onStart = aws.run;
  const result = await runInStack({ functionName: 'driftwall-invoke' }, { id: 'gate', startedAt: '' });
  const blocks = blocksIn(await render('imports', result));
  expect(blocks).toHaveLength(13);
  expect(blocks.sort()).toEqual(blocksInFixes(result.report).sort());
});
