import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { driftIn, folderWith } from '../../support/check.ts';
import { brief, briefDrift, DOMAIN, flowsOf, Shop } from './shop.ts';

const tagsOf = (...texts) => texts.map((text) => ({ scope: text.split('|')[0], tag: text.split('|')[1] }));
const leaving = (...tagScopes) => ({ target: { managedElsewhere: { tagScopes } } });
const straysIn = ({ findings }) => findings.filter(({ check }) => check === 'stray-tag');

/** The shop, with VMs that no state tags in its API tier. */
function shopWithStrangers(count) {
  const shop = new Shop();
  for (let index = 0; index < count; index++) {
    const [external_id, display_name] = [`stranger-${index}`, `stranger-${index}`];
    shop.manager.vms.push({ ...shop.vm('waf-01'), external_id, display_name, tags: tagsOf('shop|api', 'env|prod') });
    const ip_address_info = [{ ip_addresses: [`10.20.2.${100 + index}`] }];
    shop.manager.vifs.push({
      external_id,
      owner_vm_id: external_id,
      lport_attachment_id: external_id,
      ip_address_info,
    });
  }
  return shop;
}

test('stray tags are one finding for each group, with the traffic that they opened', async () => {
  const [finding, ...others] = straysIn(await shopWithStrangers(12).check());
  expect([finding.title, others]).toEqual(['12 VMs have joined shop-api through tags that no state gave them', []]);
  expect(flowsOf(finding).join()).toMatch(/opened stranger-\d+ > db-01 tcp\/5432/);
});

test('without a history, one more VM in the group is news to a waiver of that finding', async () => {
  const [[before], [after]] = [
    straysIn(await shopWithStrangers(2).check()),
    straysIn(await shopWithStrangers(3).check()),
  ];
  expect([after.id === before.id, after.digest === before.digest]).toEqual([true, false]);
});

test('a VM is quiet once every tag that let it in is managed elsewhere, and the tags still count', async () => {
  const shop = shopWithStrangers(1);
  expect(straysIn(await shop.check(undefined, leaving('env')))).toMatchObject([{ detail: 'It carries shop|api.' }]);
  shop.live('Rule', 'api-to-db').services = ['ANY'];
  shop.vm('api-01').tags = [];
  const report = await shop.check(undefined, leaving('ENV', 'shop'));
  expect([straysIn(report), briefDrift(report)]).toEqual([
    [],
    ['changed nsxt_policy_security_policy.shop rule[2].services'],
  ]);
  expect(flowsOf(driftIn(report)[0]).join()).toContain('opened stranger-0 > db-01');
});

test('tags that are managed elsewhere are no drift on a VM, a group, an inline rule or a lightly checked object', async () => {
  const shop = new Shop();
  const server = shop.put('DhcpServerConfig', '/infra/dhcp-server-configs/one');
  shop.declare('dhcp_server', server, { tag: [] });
  const objects = [shop.vm('db-01'), shop.live('Group', 'office'), shop.live('Rule', 'api-to-db'), shop.at(server)];
  for (const object of objects) object.tags = [...(object.tags ?? []), ...tagsOf('backup|daily')];
  expect(briefDrift(await shop.check())).toHaveLength(4);
  expect(briefDrift(await shop.check(undefined, leaving('backup')))).toEqual([]);
});

test("another tag on the same VM is still drift, and is not credited with the foreign tag's traffic", async () => {
  const shop = new Shop();
  const expression = [
    {
      resource_type: 'Condition',
      member_type: 'VirtualMachine',
      key: 'Tag',
      operator: 'EQUALS',
      value: 'backup|daily',
    },
  ];
  const group = shop.put('Group', `${DOMAIN}/groups/backed-up`, { expression });
  shop.putRule(`${DOMAIN}/security-policies/shared`, 'backup', 5, { destination_groups: [group] });
  shop.vm('db-01').tags.push(...tagsOf('backup|daily', 'by|hand'));
  const ofTags = (report) => driftIn(report).filter(({ kind }) => kind === 'changed');
  expect(ofTags(await shop.check()).flatMap(flowsOf)).not.toEqual([]);
  expect(ofTags(await shop.check(undefined, leaving('backup'))).map(flowsOf)).toEqual([[]]);
});

test('the report suggests the setting for scopes that many objects carry, until it is made', async () => {
  const adviceOf = async (shop, options?) =>
    (await shop.check(undefined, options)).warnings.map(({ message }) => message);
  expect(await adviceOf(shopWithStrangers(4))).toEqual([]);
  const shop = shopWithStrangers(5);
  for (const body of shop.manager.objects.values()) {
    if (body.resource_type === 'Group') body.tags = [...(body.tags ?? []), ...tagsOf('cost centre|7')];
  }
  const setting = "managedElsewhere: { tagScopes: ['cost centre', env, shop] }";
  expect(await adviceOf(shop)).toEqual([expect.stringContaining(setting)]);
  expect(await adviceOf(shop, { target: parse(setting) })).toEqual([]);
});

test.each([
  ['are quiet where they are managed elsewhere', leaving('shop', 'env'), []],
  [
    'are otherwise one finding for each cause',
    {},
    ['changed nsxt_policy_vm_tags.vm["web-01"] tag', 'stray-tag shop-api'],
  ],
])('tags that were set since the last run %s', async (_, options, expected) => {
  const nightly = { ...options, config: { reports: await folderWith() } };
  const shop = new Shop();
  const known = new Set((await shop.check(undefined, nightly)).findings.map(({ id }) => id));
  shop.vm('waf-01').tags = tagsOf('shop|api', 'env|prod');
  shop.vm('web-01').tags.push(...tagsOf('shop|api'));
  const { findings } = await shop.check(undefined, nightly);
  expect(
    findings
      .filter(({ id }) => !known.has(id))
      .map(brief)
      .sort(),
  ).toEqual(expected);
});
