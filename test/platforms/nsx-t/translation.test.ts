import { expect, test } from 'vitest';
import { PROJECT, tagged } from './extras.ts';
import { asking, DOMAIN, GATEWAY, modelOf, Shop } from './shop.ts';

const POLICY = `${DOMAIN}/security-policies/tried`;
const GROUP = `${DOMAIN}/groups/tried`;

/** The verdict on SSH to db-01 once the shop has one more rule, which allows it. */
async function verdictWith(rule, { policy = {}, prepare = (_) => {}, from = '10.20.1.11' } = {}) {
  const shop = new Shop();
  shop.put('SecurityPolicy', POLICY, { category: 'Environment', sequence_number: 5, ...policy });
  shop.putRule(POLICY, 'ssh', 1, rule);
  prepare(shop);
  return (await asking(shop.manager))(from, 'vm:db-01', 'tcp/22').verdict;
}

test('a rule that is narrowed by source port allows only part of a flow', async () => {
  const entry = { resource_type: 'L4PortSetServiceEntry', l4_protocol: 'TCP', source_ports: ['50000-51000'] };
  expect(await verdictWith({ service_entries: [entry] })).toBe('partly');
});

test("a policy's schedule makes its rules uncertain", async () => {
  expect(await verdictWith({}, { policy: { scheduler_path: '/infra/firewall-schedulers/nights' } })).toBe('may');
});

test('an identity group only bounds its members', async () => {
  const extended_expression = [{ identity_groups: [{ distinguished_name: 'cn=admins' }] }];
  const prepare = (shop) => shop.put('Group', GROUP, { expression: [tagged('shop|web')], extended_expression });
  const verdicts = ['vm:web-01', 'vm:api-01'].map((from) => verdictWith({ source_groups: [GROUP] }, { prepare, from }));
  expect(await Promise.all(verdicts)).toEqual(['may', 'deny']);
});

test("a group of one port does not surely hold its VM's other interfaces", async () => {
  const prepare = (shop) => {
    const second = {
      external_id: 'second',
      lport_attachment_id: 'second',
      ip_address_info: [{ ip_addresses: ['10.77.0.5'] }],
    };
    shop.manager.vifs.push({ ...shop.vif('web-01'), ...second });
    const port = shop.put('SegmentPort', `${shop.live('Segment', 'shop-net').path}/ports/second`, {
      attachment: { id: 'second' },
    });
    shop.put('Group', GROUP, { expression: [{ resource_type: 'PathExpression', paths: [port] }] });
  };
  const verdicts = ['10.77.0.5', '10.20.1.11'].map((from) =>
    verdictWith({ source_groups: [GROUP] }, { prepare, from }),
  );
  expect(await Promise.all(verdicts)).toEqual(['allow', 'may']);
});

test("the manager's own policy comes before a project's of the same category, whatever their numbers", async () => {
  const prepare = (shop) => {
    shop.put('Project', PROJECT);
    const domain = shop.put('Domain', `${PROJECT}/infra/domains/default`);
    const policy = shop.put('SecurityPolicy', `${domain}/security-policies/own`, {
      category: 'Environment',
      sequence_number: 1,
    });
    shop.putRule(policy, 'drop', 1, { action: 'DROP' });
    shop.manager.realized[`${PROJECT}/infra/realized-state/virtual-machines`] = [shop.vm('db-01')];
  };
  expect(await verdictWith({}, { prepare })).toBe('allow');
});

test("a gateway's rules are in the order of their categories, and carry what people know them by", async () => {
  const categories = ['Emergency', 'SystemRules', 'SharedPreRules', 'LocalGatewayRules', 'AutoServiceRules', 'Default'];
  const shop = new Shop();
  for (const [index, category] of categories.entries()) {
    const policy = shop.put('GatewayPolicy', `${DOMAIN}/gateway-policies/${category}`, {
      category,
      sequence_number: 9 - index,
    });
    shop.putRule(policy, 'tried', 1, {
      scope: [GATEWAY],
      rule_id: 1000 + index,
      notes: 'NET-7',
      tags: [{ scope: 'owner', tag: 'net' }],
    });
  }
  const rules = (await modelOf(shop.manager))
    .filter(({ name }) => name === 'tried')
    .sort((a, b) => a.order[0] - b.order[0]);
  expect(rules).toMatchObject(
    categories.map((category, index) => ({ category, number: 1000 + index, notes: 'NET-7', tags: ['owner|net'] })),
  );
});
