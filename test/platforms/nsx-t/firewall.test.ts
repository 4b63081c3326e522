import { describe, expect, test } from 'vitest';
import { driftIn } from '../../support/check.ts';
import {
  brief,
  briefDrift,
  DEFAULT_RULE,
  DOMAIN,
  flowsOf,
  GATEWAY,
  reportAfter,
  SHARED_POLICY,
  SHOP,
  Shop,
  withoutTree,
} from './shop.ts';

const condition = (key, operator, value, more = {}) => ({
  resource_type: 'Condition',
  member_type: 'VirtualMachine',
  ...{ key, operator, value, ...more },
});
const joined = (conjunction_operator, ...items) =>
  items.flatMap((item) => [{ resource_type: 'ConjunctionOperator', conjunction_operator }, item]).slice(1);
const paths = (...items) => ({ resource_type: 'PathExpression', paths: items });
const GROUP = `${DOMAIN}/groups/tried`;
const SEGMENT = new Shop().live('Segment', 'shop-net').path;
const named = (report, check) => report.findings.filter((finding) => finding.check === check);

/** Who an allow-everything rule to a group with this expression leaves without a default deny. */
async function membersOf(expression, prepare = (_) => {}) {
  const shop = new Shop();
  shop.put('Group', GROUP, { expression });
  shop.putRule(SHARED_POLICY, 'open', 1, { scope: [GROUP], direction: 'IN' });
  prepare(shop);
  const report = await shop.check();
  expect(report.problems).toEqual([]);
  const [gap] = named(report, 'deny-by-default').filter(({ object }) => object.name === 'open');
  const asked = shop.requests.filter(({ url }) => url.pathname.includes(`${GROUP}/members/ip`)).length;
  return { members: gap?.workloads?.toSorted() ?? [], asked, gap, report };
}

function withPorts(shop) {
  for (const name of ['web-01', 'db-01']) {
    const attachment = { id: shop.vif(name).lport_attachment_id };
    shop.put('SegmentPort', `${SEGMENT}/ports/${name}`, { attachment, tags: [{ scope: 'of', tag: name }] });
  }
}

describe('group membership', () => {
  test.each([
    ['a tag, in any letter case', [condition('Tag', 'EQUALS', 'SHOP|Web')], ['web-01']],
    ['a tag under any scope', [condition('Tag', 'EQUALS', '|db')], ['db-01']],
    ['a bare tag', [condition('Tag', 'EQUALS', 'db')], ['db-01']],
    ['any tag of a scope', [condition('Tag', 'EQUALS', 'shop|')], ['api-01', 'db-01', 'web-01']],
    ['part of a tag', [condition('Tag', 'CONTAINS', 'shop|b')], ['db-01', 'web-01']],
    ['a tag under another scope', [condition('Tag', 'EQUALS', 'shop|web', { scope_operator: 'NOTEQUALS' })], []],
    ['the start of a name', [condition('Name', 'STARTSWITH', 'W')], ['waf-01', 'web-01']],
    ['the end of a computer name', [condition('ComputerName', 'ENDSWITH', 'b-01')], ['db-01', 'web-01']],
    ['AND', joined('AND', condition('OSName', 'CONTAINS', 'ubuntu'), condition('Name', 'EQUALS', 'db-01')), ['db-01']],
    ['OR', joined('OR', condition('Tag', 'EQUALS', '|api'), condition('Name', 'EQUALS', 'db-01')), ['api-01', 'db-01']],
    ['a nested group', [paths(new Shop().live('Group', 'shop-api').path)], ['api-01']],
    ['a port', [paths(`${SEGMENT}/ports/db-01`)], ['db-01']],
    ["a port's tag", [condition('Tag', 'EQUALS', 'of|web-01', { member_type: 'SegmentPort' })], ['web-01']],
    [
      "a segment's tag and a VM's",
      joined(
        'AND',
        condition('Tag', 'EQUALS', 'owner|shop', { member_type: 'Segment' }),
        condition('Tag', 'EQUALS', 'env|prod'),
      ),
      ['db-01', 'web-01'],
    ],
  ])('by %s is worked out without asking', async (_, expression, members) => {
    expect(await membersOf(expression, withPorts)).toMatchObject({ members, asked: 0 });
  });

  test.each([
    ['an operator that is not worked out', [condition('Name', 'MATCHES', 'db.*')]],
    ['a segment whose ports were not listed', [paths(SEGMENT)]],
  ])('by %s is asked of the manager', async (_, expression) => {
    const answer = (shop) => {
      shop.manager.realized[`${GROUP}/members/virtual-machines`] = [{ id: shop.vm('db-01').external_id }];
      shop.manager.realized[`${GROUP}/members/ip-addresses`] = ['10.20.3.11'];
    };
    expect(await membersOf(expression, answer)).toMatchObject({ members: ['db-01'], asked: 1 });
  });

  test('that the manager does not list is uncertain, with a warning', async () => {
    const { report } = await membersOf([condition('Name', 'MATCHES', 'db.*')]);
    expect(flowsOf(driftIn(report).find(({ object }) => object.name === 'open'))[0]).toMatch(/^maybe opened/);
    expect(report.warnings).toMatchObject([{ message: expect.stringContaining('members of group tried') }]);
  });

  test('that the manager does not list is no warning while nothing names the group', async () => {
    const expression = [condition('Name', 'MATCHES', 'db.*')];
    expect((await reportAfter((shop) => shop.put('Group', GROUP, { expression }))).warnings).toEqual([]);
  });

  test('by a condition on VMs never takes in an outside address', async () => {
    const report = await reportAfter((shop) => {
      shop.live('Group', 'shop-api').expression = [condition('Name', 'MATCHES', 'api.*')];
    });
    expect(driftIn(report)).toMatchObject([{ severity: 'high' }]);
    expect(flowsOf(driftIn(report)[0])).toContainEqual(expect.stringMatching(/^maybe opened \w+-01 > /));
  });

  test("follows a managed VM's changed tag", async () => {
    const [finding] = driftIn(await reportAfter((shop) => shop.vm('web-01').tags.push({ scope: 'shop', tag: 'api' })));
    expect(flowsOf(finding)).toContain('opened web-01 > db-01 tcp/5432');
  });
});

describe('a VM that no state tags', () => {
  const API_TAGS = [
    { scope: 'shop', tag: 'api' },
    { scope: 'env', tag: 'prod' },
  ];
  const tagged = (shop, ...tags) => Object.assign(shop.vm('waf-01'), { tags });

  test('is reported once it joins a managed group, with only the tags that did it', async () => {
    const report = await reportAfter((shop) => tagged(shop, ...API_TAGS, { scope: 'backup', tag: 'daily' }));
    const [finding, ...others] = named(report, 'stray-tag');
    expect([driftIn(report), others]).toEqual([[], []]);
    expect(finding).toMatchObject({ kind: 'policy', severity: 'high', detail: 'It carries env|prod and shop|api.' });
    expect(flowsOf(finding)).toContain('opened waf-01 > db-01 tcp/5432');
    expect(finding.fix).toContain('to = nsxt_policy_vm_tags.waf_01');
  });

  test.each(
    Object.entries({
      'its tags meet only part of the criteria': (shop) => tagged(shop, API_TAGS[1]),
      'the group is not managed': (shop) => {
        tagged(shop, { scope: 'backup', tag: 'daily' });
        shop.put('Group', GROUP, { expression: [condition('Tag', 'EQUALS', 'backup|daily')] });
      },
      'only changed criteria let it in': (shop) => {
        tagged(shop, API_TAGS[1]);
        shop.live('Group', 'shop-api').expression = [condition('Tag', 'EQUALS', 'env|prod')];
      },
    }),
  )('stays quiet when %s', async (_, change) => {
    expect(named(await reportAfter(change), 'stray-tag')).toEqual([]);
  });
});

describe('the distributed firewall', () => {
  const RDP = { services: ['/infra/services/RDP'], destination_groups: ['10.20.3.11'] };
  const flowsOfRule = (report, name) =>
    flowsOf(report.findings.find((each) => each.kind === 'unmanaged' && each.object.name === name));
  const policy = (shop, path, category, action, fields = {}) =>
    shop.putRule(shop.put('SecurityPolicy', path, { category, ...fields }), action.toLowerCase(), 1, {
      action,
      ...RDP,
    });

  test.each([
    ['an earlier category', `${DOMAIN}/security-policies/deny`, 'Emergency', { sequence_number: 999 }, false],
    ['a later category', `${DOMAIN}/security-policies/deny`, 'Application', {}, true],
    ['no category', `${DOMAIN}/security-policies/deny`, undefined, {}, true],
    [
      "a Global Manager's policy of the same category",
      '/global-infra/domains/default/security-policies/deny',
      'Environment',
      { sequence_number: 999 },
      false,
    ],
  ])('orders a deny in %s against an allow', async (_, path, category, fields, isOpened) => {
    const report = await reportAfter((shop) => {
      shop.put('Domain', path.replace(/\/security-policies.*/, ''));
      policy(shop, `${DOMAIN}/security-policies/allow`, 'Environment', 'ALLOW', { sequence_number: 5 });
      policy(shop, path, category, 'DROP', fields);
    });
    expect(flowsOfRule(report, 'allow').some((flow) => flow.startsWith('opened'))).toBe(isOpened);
  });

  test('takes an uncategorised policy before the default rule', async () => {
    const report = await reportAfter((shop) => policy(shop, `${DOMAIN}/security-policies/late`, undefined, 'ALLOW'));
    expect(flowsOfRule(report, 'allow')[0]).toMatch(/^opened .* > db-01 tcp\/3389/);
  });

  test("lets a policy's scope replace its rule's", async () => {
    const report = await reportAfter((shop) => {
      policy(shop, `${DOMAIN}/security-policies/scoped`, 'Emergency', 'ALLOW', {
        scope: [shop.live('Group', 'shop-db').path],
      });
      shop.live('Rule', 'allow').scope = [`${DOMAIN}/groups/appliances`];
    });
    expect(flowsOfRule(report, 'allow')[0]).toMatch(/^opened .* > db-01/);
  });

  test('is unsure of a rule with a context profile', async () => {
    const report = await reportAfter((shop) =>
      shop.putRule(SHARED_POLICY, 'l7', 30, { ...RDP, profiles: ['/infra/context-profiles/SSL'] }),
    );
    expect(flowsOfRule(report, 'l7')[0]).toMatch(/^maybe opened/);
  });

  test('matches an Ethernet rule by MAC address', async () => {
    const report = await reportAfter((shop) => {
      const mac_addresses = [shop.vif('api-01').mac_address.toUpperCase()];
      const source_groups = [
        shop.put('Group', GROUP, { expression: [{ resource_type: 'MACAddressExpression', mac_addresses }] }),
      ];
      const layer2 = shop.put('SecurityPolicy', `${DOMAIN}/security-policies/l2`, { category: 'Ethernet' });
      shop.putRule(layer2, 'cut-off', 1, { action: 'DROP', source_groups });
    });
    expect(flowsOfRule(report, 'cut-off')[0]).toMatch(/^closed api-01 > /);
  });

  test.each([
    [
      'the default rule allows',
      (shop) => Object.assign(shop.at(DEFAULT_RULE), { action: 'ALLOW' }),
      'deny-by-default Default Layer3 Rule',
    ],
    [
      'a policy adds an allow',
      (shop) => Object.assign(shop.at(SHOP), { connectivity_preference: 'DENYLIST' }),
      'deny-by-default shop',
    ],
    [
      'a built-in rule is widened',
      (shop) => Object.assign(shop.live('Rule', 'Default Rule DHCP'), { services: ['ANY'] }),
      'deny-by-default Default Rule DHCP',
    ],
    [
      'it is off',
      (shop) => Object.assign(shop.at('/infra/settings/firewall/security'), { enable_firewall: false }),
      'firewall-bypass distributed firewall',
    ],
  ])('fails a check when %s', async (_, change, expected) => {
    expect((await reportAfter(change)).findings.map(brief)).toContain(expected);
  });

  test('offers the Terraform for a default deny', async () => {
    const report = await reportAfter((shop) => Object.assign(shop.at(DEFAULT_RULE), { action: 'ALLOW' }));
    expect(named(report, 'deny-by-default')[0].fix).toContain('resource "nsxt_policy_predefined_security_policy"');
  });
});

test.each([
  ['the gateway', GATEWAY, '10.20.3.11', /^closed /],
  ['one of its interfaces', `${GATEWAY}/locale-services/default/interfaces/one`, '10.20.3.11', /^maybe closed /],
  ['a network that it routes to', GATEWAY, '10.99.0.5', /^closed /],
])('a gateway rule for %s has its flows there', async (_, scope, destination, flow) => {
  const report = await reportAfter((shop) => {
    shop.at(GATEWAY).route_advertisement_types.push('TIER1_STATIC_ROUTES');
    const policy = shop.put('GatewayPolicy', `${DOMAIN}/gateway-policies/new`, { category: 'Emergency' });
    shop.putRule(policy, 'block', 1, { action: 'DROP', scope: [scope], destination_groups: [destination] });
  });
  const finding = driftIn(report).find(({ object }) => object.name === 'block');
  expect(flowsOf(finding)[0]).toMatch(flow);
  expect(finding.flows[0].gateway).toBe('shop');
});

test('a gateway is held to deny by default once it has a default rule', async () => {
  expect((await new Shop().check()).findings).toEqual([]);
  const report = await reportAfter((shop) => {
    const foot = shop.put('GatewayPolicy', `${DOMAIN}/gateway-policies/foot`, {
      category: 'Default',
      is_default: true,
    });
    shop.putRule(foot, 'default_rule', 2 ** 31 - 1, { is_default: true, scope: [GATEWAY] });
  });
  expect(report.findings).toMatchObject([{ check: 'deny-by-default', fix: expect.stringContaining(`["${GATEWAY}"]`) }]);
});

describe('a project', () => {
  const PROJECT = '/orgs/default/projects/dev';
  const POLICY = `${PROJECT}/infra/domains/default/security-policies/own`;

  function withProject(shop) {
    shop.put('Project', PROJECT);
    shop.put('Domain', `${PROJECT}/infra/domains/default`);
    shop.put('SecurityPolicy', POLICY, { category: 'Application' });
    shop.declare('parent_security_policy', POLICY, { category: 'Application' });
    shop.manager.realized[`${PROJECT}/infra/realized-state/virtual-machines`] = [shop.vm('waf-01')];
  }

  test.each([
    ['its tree', undefined],
    ['lists', withoutTree],
  ])('has its objects compared, read from %s', async (_, intercept) => {
    const report = await reportAfter((shop) => {
      withProject(shop);
      shop.declare('group', `${PROJECT}/infra/domains/default/groups/gone`);
      shop.at(POLICY).category = 'Environment';
    }, intercept);
    expect(briefDrift(report)).toEqual([
      'changed nsxt_policy_parent_security_policy.own category',
      'missing nsxt_policy_group.gone',
    ]);
  });

  test('has rules that reach its own VMs only', async () => {
    const report = await reportAfter((shop) => {
      withProject(shop);
      shop.putRule(POLICY, 'open', 1);
    });
    expect(named(report, 'deny-by-default').find(({ object }) => object.name === 'open').workloads).toEqual(['waf-01']);
  });

  test('that cannot be read hides only its own objects', async () => {
    const report = await reportAfter(
      (shop) => {
        withProject(shop);
        shop.remove(`${SHARED_POLICY}/rules/dns`);
      },
      ({ url }) => (url.pathname.includes('/dev/') ? { status: 500 } : undefined),
    );
    expect(report.problems).toHaveLength(1);
    expect(briefDrift(report)).toEqual(['missing nsxt_policy_security_policy_rule.dns']);
  });
});

test("a Global Manager's exclusion is a bypass, though it is not unmanaged", async () => {
  const report = await reportAfter((shop) => {
    const domain = shop.put('Domain', '/global-infra/domains/default');
    const members = [shop.put('Group', `${domain}/groups/db`, { expression: [condition('Name', 'EQUALS', 'db-01')] })];
    shop.put('PolicyExcludeList', '/global-infra/settings/firewall/security/exclude-list', { members });
  });
  expect(report.findings.map(brief)).toEqual(['firewall-bypass db']);
});

test("a Global Manager's rule decides traffic, and is neither unmanaged nor, if absent, missing", async () => {
  const report = await reportAfter((shop) => {
    const domain = shop.put('Domain', '/global-infra/domains/default');
    shop.putRule(
      shop.put('SecurityPolicy', `${domain}/security-policies/wide`, { category: 'Application' }),
      'open',
      1,
    );
    shop.declare('group', `${domain}/groups/elsewhere`);
  });
  expect(report.findings.map(brief)).toContain('deny-by-default open');
  expect(briefDrift(report)).toEqual([]);
  expect(report.unchecked).toMatchObject([{ type: 'nsxt_policy_group', count: 1 }]);
});

describe('a group of addresses as applied-to', () => {
  const expression = [{ resource_type: 'IPAddressExpression', ip_addresses: ['10.20.0.0/16'] }];

  test('puts a deny on no workload, so that what it stopped is opened', async () => {
    const report = await reportAfter((shop) => {
      shop.put('Group', GROUP, { expression });
      shop.at(DEFAULT_RULE).scope = [GROUP];
    });
    expect(driftIn(report)[0]).toMatchObject({ severity: 'critical', object: { id: DEFAULT_RULE } });
    expect(named(report, 'deny-by-default')[0].workloads).toContain('db-01');
  });

  test("leaves a policy's rules dead", async () => {
    const report = await reportAfter((shop) => {
      shop.put('Group', GROUP, { expression });
      shop.at(SHOP).scope = [GROUP];
    });
    expect(named(report, 'dead-rule').map(({ object }) => object.name)).toContain('api-to-db');
    expect(named(report, 'empty-policy')).toEqual([]);
  });
});
