import { describe, expect, it } from 'vitest';
import { flowApplies, flowCheck, flowPolicySchema } from '../../lib/policy/flows.ts';
import {
  amended,
  brief,
  defaultRule,
  engineFor,
  exclusion,
  gateway,
  group,
  outcomesOf,
  rule,
  SHOP,
  shop,
  vm,
} from '../firewall/parts.ts';

const ONLY_WEB = {
  id: 'only-web',
  from: 'any',
  to: 'group:db',
  service: 'any',
  except: [{ from: 'group:web', service: 'tcp/5432' }],
  expect: 'deny',
};
const WEB_WORKS = { id: 'web-works', from: 'group:web', to: 'vm:db-01', service: 'tcp/5432', expect: 'allow' };
const FROM_OUTSIDE = { id: 'open', from: '203.0.113.0/24', to: 'group:web', service: 'tcp/443', expect: 'allow' };

const prove = (entry, model, options) => outcomesOf(flowCheck(flowPolicySchema.parse(entry)), model, options);
const edge = (action) => [gateway('edge', { inside: ['10.0.0.0/16'] }), defaultRule(action, { firewall: 'edge' })];

describe('a flow policy', () => {
  it.each([
    ['holds but for its exceptions', ONLY_WEB, SHOP, []],
    ['holds when all of it is allowed', WEB_WORKS, SHOP, []],
    ['fails without the exception', { ...ONLY_WEB, except: null }, SHOP, ['allowed web-01 > db-01 tcp/5432 by sql']],
    [
      'fails once for each rule',
      ONLY_WEB,
      shop(rule('a', 1, 'allow 8.8.8.8 db udp'), rule('b', 2, 'allow web any tcp/9')),
      ['allowed 8.8.8.8 > db-01 udp/53 by a', 'allowed web-01 > db-01 tcp/9 by b'],
    ],
    ['fails through an exclusion', ONLY_WEB, shop(exclusion('db-01')), ['allowed 203.0.113.7 > db-01 tcp/22']],
    [
      'fails on "may"',
      ONLY_WEB,
      shop(rule('l7', 1, 'allow 8.8.8.8 db any', { conditions: ['context profile tls'] })),
      ['allowed 8.8.8.8 > db-01 tcp/22 by l7?'],
    ],
    [
      'fails when one packet is denied',
      WEB_WORKS,
      shop(rule('one', 1, 'deny 10.0.1.12 any any')),
      ['denied web-02 > db-01 tcp/5432 by one'],
    ],
    [
      'expects nothing of a VM that has no address',
      WEB_WORKS,
      shop(vm('web-02'), rule('sql', 20, 'allow 10.0.1.0/24 db postgres')),
      [],
    ],
    ['is not broken by a gateway that allows what the workload denies', ONLY_WEB, shop(...edge('allow')), []],
    [
      'is broken by a gateway that denies what must get through',
      FROM_OUTSIDE,
      shop(...edge('deny')),
      ['denied 203.0.113.7 > web-01 tcp/443 by default'],
    ],
    [
      'is proved on a gateway where there is nothing else',
      { ...ONLY_WEB, to: '10.0.3.0/24', except: [] },
      edge('allow'),
      ['allowed 203.0.113.7 > 10.0.3.1 tcp/22 by default'],
    ],
    [
      'is read in any letter case',
      { ...ONLY_WEB, from: 'ANY', to: 'Group: DB', service: ['TCP/5432', 'Icmp'], except: [], expect: 'Deny' },
      SHOP,
      ['allowed web-01 > db-01 tcp/5432 by sql'],
    ],
  ])('%s', (_, entry, model, expected) => {
    expect(prove(entry, model).map(({ flows, problem }) => problem ?? brief(flows[0]))).toEqual(expected);
  });

  it.each([
    ['a name that matches nothing', { to: 'group:bd' }, SHOP, 'No group is named bd'],
    ['such a name in an exception', { except: { from: 'vm:gone' } }, SHOP, 'No VM is named gone'],
    ['a name that matches two', {}, shop({ ...group('db-2', ['spare']), name: 'db' }), 'Several groups are named db'],
    ['an empty group', {}, shop(group('db', [])), 'has no member with a known address'],
    ['a VM with no address', { to: 'vm:db-01' }, shop(vm('db-01')), 'has no known address'],
    ['traffic that no firewall sees', { from: '8.8.8.8', to: '10.7.7.7' }, SHOP, 'No firewall here sees'],
    ['exceptions that leave nothing', { except: { from: 'any' } }, SHOP, 'No firewall here sees'],
  ])('is a problem, never a pass, with %s', (_, change, model, cause) => {
    expect(prove({ ...ONLY_WEB, ...change }, model)).toMatchObject([{ problem: expect.stringContaining(cause) }]);
  });

  it('is a problem when the budget runs out', () => {
    expect(prove(WEB_WORKS, SHOP, { steps: 0 })).toMatchObject([
      { problem: expect.stringContaining('Could not decide') },
    ]);
  });

  it('may fail for a member that could not be read', () => {
    const model = amended(SHOP, group('jump', ['spare'], { bound: 'at-least' }));
    const entry = { ...ONLY_WEB, from: 'group:jump', except: [] };
    expect(prove(entry, model)).toMatchObject([{ flows: [{ rule: 'sql', certain: false }] }]);
  });

  it("words its finding with the user's message and severity, and says what the verdict is about", () => {
    const entry = { ...ONLY_WEB, except: [], severity: 'CRITICAL', message: 'Nothing reaches the database.' };
    expect(prove(entry, SHOP)).toMatchObject([
      {
        subject: { key: 'sql' },
        severity: 'critical',
        title: 'Nothing reaches the database: rule sql allows it',
        detail: expect.stringContaining('the firewall as configured'),
      },
    ]);
  });

  it.each([
    { from: 'web' },
    { to: '10.0.0.0/33' },
    { to: 'vm:' },
    { service: 'tcp/70000' },
    { service: 'tcp/0' },
    { service: 'tcp/9-1' },
    { service: 'icmp/300' },
    { service: 'gre/1' },
    { service: 443 },
    { service: [] },
    { except: [{}] },
    { except: [{ from: 'any', port: 22 }] },
    { expect: 'drop' },
    { ports: '22' },
  ])('is refused at load with %j', (change) => {
    expect(flowPolicySchema.safeParse({ ...ONLY_WEB, ...change }).error?.issues).toHaveLength(1);
  });

  it('applies where what it names exists', () => {
    const entry = flowPolicySchema.parse(WEB_WORKS);
    expect([SHOP, edge('allow')].map((model) => flowApplies(entry, engineFor(model)))).toEqual([true, false]);
  });
});

describe('the fix for a broken flow', () => {
  it.each([
    ['a default deny', { ...WEB_WORKS, service: 'tcp/22' }, SHOP, 'Leave default as it is, and allow'],
    [
      "the platform's DHCP rule",
      ONLY_WEB,
      shop(rule('dhcp', 1, 'allow any any udp/67', { role: 'plumbing' })),
      'Leave dhcp as it is, and deny',
    ],
  ])('never says to narrow %s', (_, entry, model, words) => {
    expect(prove(entry, model)).toMatchObject([{ fix: expect.stringContaining(words) }]);
  });
});
