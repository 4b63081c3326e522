import { describe, expect, test } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { addVm, PROJECT, VPC, withVpc } from './extras.ts';
import { asking, briefDrift, DEFAULT_RULE, flowsOf, reportAfter, Shop } from './shop.ts';

const POLICY = `${VPC}/security-policies/access`;

/** The manager's own default allows, so that only the VPC's stops anything. */
function withDefaultPolicy(shop) {
  withVpc(shop);
  shop.at(DEFAULT_RULE).action = 'ALLOW';
  const policy = shop.put('SecurityPolicy', `${VPC}/security-policies/default`, { is_default: true });
  shop.putRule(policy, 'drop', 2 ** 31 - 1, { action: 'DROP', direction: 'IN', is_default: true });
}

describe('a VPC', () => {
  test('that matches its state is clean, and fully compared', async () => {
    expect(await reportAfter(withVpc)).toMatchObject({ findings: [], problems: [], warnings: [], unchecked: [] });
  });

  test('has its policies, groups and subnets compared', async () => {
    const report = await reportAfter((shop) => {
      withVpc(shop);
      shop.at(`${POLICY}/rules/ssh`).source_groups = ['ANY'];
      shop.at(`${VPC}/subnets/apps`).access_mode = 'Private';
      shop.remove(`${VPC}/gateway-policies/edge`);
      shop.put('Group', `${VPC}/groups/handmade`);
    });
    expect(briefDrift(report)).toEqual([
      'changed nsxt_vpc_security_policy.access rule[0].source_groups',
      'changed nsxt_vpc_subnet.apps access_mode',
      'missing nsxt_vpc_gateway_policy.edge',
      'unmanaged handmade',
    ]);
    expect(driftIn(report).flatMap(flowsOf)).toContainEqual(expect.stringMatching(/^opened .* > lab-01 tcp\/22/));
    expect(report.findings.find(({ kind }) => kind === 'unmanaged').fix).toContain('nsxt_vpc_group.');
  });

  test("has rules, and a default, that bind its own VMs and come before the manager's default", async () => {
    const shop = new Shop();
    withDefaultPolicy(shop);
    addVm(shop, 'namesake', '10.30.0.1', { tags: [{ scope: 'lab', tag: 'yes' }] });
    const ask = await asking(shop.manager);
    const verdicts = [
      ['vm:waf-01', 'vm:lab-01', 'tcp/22'],
      ['vm:waf-01', 'vm:lab-01', 'tcp/23'],
      ['vm:waf-01', 'vm:namesake', 'tcp/23'],
    ].map((flow) => ask(...flow).verdict);
    expect(verdicts).toEqual(['allow', 'deny', 'allow']);
  });

  test.each([
    ['deny', true],
    ['may', false],
  ])(
    'that lists no ports answers %s for a VM on its subnet (known to be in the project: %s)',
    async (verdict, isListed) => {
      const shop = new Shop();
      withDefaultPolicy(shop);
      shop.remove(`${VPC}/subnets/apps/ports/one`);
      shop.put('Domain', `${PROJECT}/infra/domains/default`);
      if (isListed) shop.manager.realized[`${PROJECT}/infra/realized-state/virtual-machines`] = [shop.vm('lab-01')];
      expect((await asking(shop.manager))('vm:waf-01', 'vm:lab-01', 'tcp/23').verdict).toBe(verdict);
    },
  );

  test('takes a subnet in a group for its addresses and its VMs', async () => {
    const shop = new Shop();
    withDefaultPolicy(shop);
    shop.at(`${VPC}/groups/labs`).expression = [{ resource_type: 'PathExpression', paths: [`${VPC}/subnets/apps`] }];
    expect((await asking(shop.manager))('vm:waf-01', 'vm:lab-01', 'tcp/22').verdict).toBe('allow');
  });

  test.each([
    ['Public', '192.0.2.9', 'deny'],
    ['Public', '203.0.113.7', 'allow'],
    ['Private', '203.0.113.7', 'may'],
    ['Isolated', '203.0.113.7', 'deny'],
  ])('is a gateway with a firewall: a subnet that is %s answers %s with %s', async (access_mode, from, verdict) => {
    const shop = new Shop();
    withVpc(shop);
    shop.at(`${POLICY}/rules/ssh`).source_groups = ['ANY'];
    Object.assign(shop.at(`${VPC}/subnets/apps`), { access_mode });
    expect((await asking(shop.manager))(from, 'vm:lab-01', 'tcp/22').verdict).toBe(verdict);
  });

  test('that cannot be read has nothing missing', async () => {
    const report = await reportAfter(withVpc, ({ url }) =>
      url.pathname.includes('/vpcs/') ? { status: 500 } : undefined,
    );
    expect([report.status, briefDrift(report)]).toEqual(['incomplete', []]);
  });
});

test("a project's default policy counts only while it is active", async () => {
  const verdicts = [true, false].map(async (activate_default_dfw_rules) => {
    const shop = new Shop();
    shop.at(DEFAULT_RULE).action = 'ALLOW';
    shop.put('Project', PROJECT, { activate_default_dfw_rules });
    const domain = shop.put('Domain', `${PROJECT}/infra/domains/default`);
    const policy = shop.put('SecurityPolicy', `${domain}/security-policies/own`, {
      is_default: true,
      category: 'Application',
    });
    shop.putRule(policy, 'drop', 9, { action: 'DROP', is_default: true });
    shop.manager.realized[`${PROJECT}/infra/realized-state/virtual-machines`] = [shop.vm('waf-01')];
    return (await asking(shop.manager))('10.99.9.9', 'vm:waf-01', 'tcp/22').verdict;
  });
  expect(await Promise.all(verdicts)).toEqual(['deny', 'allow']);
});
