import { expect, it } from 'vitest';
import { nightlyShop, story } from '../../history/shop.ts';
import { DB, named, SSH } from './shop.ts';

it('takes nothing that Terraform applied for a change by hand', async () => {
  const shop = await nightlyShop();
  await shop.check();
  const declare = (type, attributes) =>
    shop.state.resources.push({
      ...shop.state.resources[0],
      module: undefined,
      type,
      name: 'new',
      instances: [{ attributes }],
    });
  const rule = { name: 'ssh', action: 'allow', direction: 'inbound' };
  shop.estate.policies.push({
    id: 'policy-20',
    name: 'ops',
    precedence: 6000,
    groups: [DB],
    rules: [{ ...rule, services: [SSH] }],
  });
  declare('nsx_security_policy', { id: 'policy-20', name: 'ops', precedence: '6000', securitygroups: [DB] });
  declare('nsx_security_policy_rule', { ...rule, id: 'ssh', securitypolicyname: 'ops', serviceids: [SSH] });
  shop.estate.vms.push({ id: 'vm-122', name: 'db-02', ip: '10.20.3.12', tags: ['securitytag-14'] });
  declare('nsx_security_tag_attachment', { id: '/vm-122', moid: 'vm-122', tagid: ['securitytag-14'] });
  expect(await shop.check()).toMatchObject({ findings: [], problems: [] });
});

it('reports a hand edit of an IP set that a waived rule names', async () => {
  const shop = await nightlyShop();
  const rule = {
    id: 1050,
    name: 'dhcp-to-db',
    action: 'allow',
    sources: ['ipset-2'],
    destinations: [DB],
    services: [SSH],
  };
  shop.estate.sections.push({ id: 1010, name: 'By hand', rules: [rule] });
  await shop.waive(...(await shop.check()).findings.map(({ id, digest }) => ({ finding: id, digest })));
  named(shop.estate.ipSets, 'dhcp-standby').value += ',203.0.113.0/24';
  expect(story(await shop.check())).toContainEqual(expect.stringMatching(/^new critical: .*dhcp-standby/));
});
