import { describe, expect, test } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { tagged } from './extras.ts';
import { asking, brief, DOMAIN, flowsOf, reportAfter, SHARED_POLICY, Shop } from './shop.ts';

const GROUP = `${DOMAIN}/groups/tried`;
const messagesOf = (entries) => entries.map(({ message }) => message);
const about = ({ findings }, name) => findings.filter(({ object }) => object.name === name);

describe('a group of pods', () => {
  const withPods = (addresses) => (shop) => {
    shop.put('Group', GROUP, { expression: [{ ...tagged('app|cart'), member_type: 'Pod' }] });
    shop.manager.realized[`${GROUP}/members/virtual-machines`] = [];
    shop.manager.realized[`${GROUP}/members/ip-addresses`] = addresses;
    shop.putRule(SHARED_POLICY, 'pods', 30, { source_groups: [GROUP], services: ['/infra/services/SSH'] });
  };

  test('is not empty because its lists are, so an allow from it may open traffic', async () => {
    const [finding, ...others] = about(await reportAfter(withPods([])), 'pods');
    expect([flowsOf(finding)[0], finding.severity, others]).toEqual([
      expect.stringMatching(/^maybe opened/),
      'critical',
      [],
    ]);
  });

  test('holds the addresses that the manager does list', async () => {
    const [finding] = about(await reportAfter(withPods(['10.244.0.9'])), 'pods');
    expect(flowsOf(finding)[0]).toMatch(/^opened 10.244.0.9 > /);
  });
});

describe('the group of malicious addresses', () => {
  const FEED = `${DOMAIN}/security-policies/feed`;
  const withFeed = (shop, action = 'DROP') => {
    const expression = [
      { resource_type: 'Condition', member_type: 'IPAddress', key: 'ALL', operator: 'EQUALS', value: 'MALICIOUS_IP' },
    ];
    shop.put('Group', GROUP, { expression, group_type: ['IPAddress'], _create_user: 'system' });
    for (const list of ['virtual-machines', 'ip-addresses']) shop.manager.realized[`${GROUP}/members/${list}`] = [];
    shop.put('SecurityPolicy', FEED, { category: 'Infrastructure', sequence_number: 1, _create_user: 'system' });
    shop.putRule(FEED, 'malicious', 1, { action, source_groups: [GROUP], _create_user: 'system' });
  };

  test('makes no finding, and no doubt about traffic between VMs', async () => {
    const shop = new Shop();
    withFeed(shop);
    expect(await shop.check()).toMatchObject({ findings: [], warnings: [], problems: [] });
    expect((await asking(shop.manager))('vm:api-01', 'vm:db-01', 'tcp/5432').verdict).toBe('allow');
  });

  test('does not soften a rule that opens a VM to everyone', async () => {
    const report = await reportAfter((shop) => {
      withFeed(shop);
      shop.putRule(SHARED_POLICY, 'open', 30, {
        destination_groups: ['10.20.3.11'],
        services: ['/infra/services/SSH'],
      });
    });
    expect(about(report, 'open')[0].severity).toBe('critical');
  });

  test('is a widened built-in rule once it is allowed in', async () => {
    expect((await reportAfter((shop) => withFeed(shop, 'ALLOW'))).findings.map(brief)).toContain(
      'widened-built-in-rule malicious',
    );
  });
});

describe('the self-check', () => {
  const membersOf = (shop, group, ...names) => {
    const vms = names.map((name) => ({ id: shop.vm(name).external_id }));
    shop.manager.realized[`${shop.live('Group', group).path}/members/virtual-machines`] = vms;
  };
  const truthful = (shop) => {
    for (const tier of ['web', 'api', 'db']) membersOf(shop, `shop-${tier}`, `${tier}-01`);
    membersOf(shop, 'scanner', 'scan-01');
  };
  const withManyGroups = (shop) => {
    for (let index = 0; index < 40; index++) {
      const path = shop.put('Group', `${DOMAIN}/groups/many-${index}`, {
        expression: [tagged('shop|web')],
        _create_user: 'system',
      });
      shop.putRule(SHARED_POLICY, `many-${index}`, 100 + index, {
        source_groups: [path],
        disabled: true,
        _create_user: 'system',
      });
    }
  };
  const asked = (shop) => shop.requests.flatMap(({ url }) => /groups\/([^/]+)\/members/.exec(url.pathname)?.[1] ?? []);

  test('is silent while the manager agrees', async () => {
    expect(await reportAfter(truthful)).toMatchObject({ status: 'clean', warnings: [] });
  });

  test('asks about a few groups, among them those behind the worst finding', async () => {
    const shop = new Shop();
    withManyGroups(shop);
    const path = shop.put('Group', GROUP, { expression: [tagged('shop|db')] });
    shop.putRule(SHARED_POLICY, 'open', 30, { destination_groups: [path], services: ['/infra/services/SSH'] });
    await shop.check();
    expect([asked(shop).length, asked(shop).includes('tried')]).toEqual([12, true]);
  });

  test("takes the manager's word, for every group with that kind of condition, and says so", async () => {
    const shop = new Shop();
    truthful(shop);
    membersOf(shop, 'shop-api', 'waf-01');
    const ask = await asking(shop.manager);
    expect(['vm:waf-01', 'vm:api-01'].map((from) => ask(from, 'vm:db-01', 'tcp/5432').verdict)).toEqual([
      'allow',
      'deny',
    ]);

    withManyGroups(shop);
    shop.live('Rule', 'api-to-db').logged = !shop.live('Rule', 'api-to-db').logged;
    const { warnings } = await shop.check();
    expect(messagesOf(warnings)).toEqual([
      expect.stringMatching(/group shop-api .*VirtualMachine Tag EQUALS.* 40 groups/),
    ]);
    expect(asked(shop).filter((name) => name.startsWith('many'))).toHaveLength(40);
  });

  test('leaves uncertain a group of that kind for which the manager does not answer', async () => {
    const shop = new Shop();
    membersOf(shop, 'shop-web');
    expect((await asking(shop.manager))('vm:api-01', 'vm:db-01', 'tcp/5432').verdict).toBe('may');
  });

  test("still follows a VM's changed tag in the groups on which the manager agrees", async () => {
    const report = await reportAfter((shop) => {
      truthful(shop);
      shop.vm('web-01').tags.push({ scope: 'shop', tag: 'api' });
      membersOf(shop, 'shop-api', 'api-01', 'web-01', 'waf-01');
    });
    expect(flowsOf(driftIn(report)[0])).toContain('opened web-01 > db-01 tcp/5432');
  });

  test('takes back a stray tag that, by the manager, let its VM into no group', async () => {
    const report = await reportAfter((shop) => {
      truthful(shop);
      shop.vm('waf-01').tags = shop.vm('api-01').tags;
    });
    expect([report.findings, report.warnings.length]).toEqual([[], 1]);
  });

  test('that fails is a warning', async () => {
    const report = await reportAfter(truthful, ({ url }) =>
      url.pathname.includes('/members/') ? { status: 500 } : undefined,
    );
    expect([report.status, messagesOf(report.warnings)]).toEqual([
      'clean',
      [expect.stringContaining('Could not confirm')],
    ]);
  });
});

test('a manager that lists no VM at all proves no rule dead', async () => {
  const report = await reportAfter((shop) => Object.assign(shop.manager, { vms: [], vifs: [] }));
  expect(report.findings.filter(({ kind }) => kind === 'policy')).toEqual([]);
});
