import { describe, expect, it } from 'vitest';
import { noEffectText } from '../../lib/firewall/describe.ts';
import { confirms } from '../support/first-match.ts';
import {
  amended,
  brief,
  defaultRule,
  ends,
  engineFor,
  exclusion,
  firewall,
  gateway,
  group,
  lacking,
  patchBetween,
  rule,
  SHOP,
  service,
  shop,
  vm,
} from './parts.ts';

const effectOf = (live, undone, options) => engineFor(live, options).effectOf(patchBetween(live, undone));

const NIGHTS = shop(rule('nights', 1, 'deny any any any', { conditions: ['schedule nights'] }));
const JUMPY = shop(rule('fence', 9, 'deny any db any', { order: [2, 1, 9] }));
const EDGE = [
  gateway('edge', { inside: ['10.0.0.0/16'] }),
  vm('db-01', '10.0.3.11'),
  defaultRule('deny', { firewall: 'edge' }),
];
const onEdge = (text) => rule('temp', 5, text, { firewall: 'edge' });
const UNLISTED = [firewall({ unlistedWorkloads: true }), defaultRule('deny')];
const SHARING = shop(
  ...['web-01', 'web-02'].map((id) => ({ ...vm(id, '10.0.1.11', '10.0.1.12'), addressesShared: true })),
);

describe('the effect of a drift', () => {
  it.each([
    [
      'a new rule',
      shop(rule('temp', 5, 'allow any db tcp/22')),
      SHOP,
      ['opened 203.0.113.7 > db-01 tcp/22 by temp', 'opened web-01 > db-01 tcp/22 by temp'],
    ],
    [
      'a rule for one network',
      shop(rule('temp', 5, 'allow 192.0.2.0/24 db postgres')),
      SHOP,
      ['opened 192.0.2.1 > db-01 tcp/5432 by temp'],
    ],
    ['a deleted rule', lacking(SHOP, 'sql'), SHOP, ['closed web-01 > db-01 tcp/5432 by default']],
    [
      'a deleted rule with addresses and ports that live lacks',
      SHOP,
      shop(rule('old', 5, 'allow 172.20.4.0/22 db udp/7000-7009')),
      ['closed 172.20.4.1 > db-01 udp/7000 by default'],
    ],
    ['a wider service', shop(service('postgres', 'tcp/1-65535')), SHOP, ['opened web-01 > db-01 tcp/22 by sql']],
    ['a new member', shop(group('db', ['db-01', 'spare'])), SHOP, ['opened web-01 > spare tcp/5432 by sql']],
    [
      'an exclusion',
      shop(exclusion('db-01')),
      SHOP,
      ['opened 203.0.113.7 > db-01 tcp/22', 'opened 10.0.0.1 > db-01 tcp/22'],
    ],
    [
      'a firewall that is off',
      shop(firewall({ enabled: false })),
      SHOP,
      ['opened 203.0.113.7 > web-01 tcp/22', 'opened web-01 > web-02 tcp/22'],
    ],
    [
      'a distributed firewall that is gone',
      [vm('a', '10.0.0.5')],
      [vm('a', '10.0.0.5'), firewall(), defaultRule('deny')],
      ['opened 203.0.113.7 > a tcp/22', 'opened 10.0.0.1 > a tcp/22'],
    ],
    [
      'a new jump',
      amended(JUMPY, rule('skip', 1, 'jump web db any', { order: [2, 1, 1] })),
      JUMPY,
      ['opened web-01 > db-01 tcp/5432 by sql'],
    ],
    [
      'a rule with a condition',
      shop(rule('temp', 5, 'allow 8.8.8.8 db any', { conditions: ['context profile tls'] })),
      SHOP,
      ['opened 8.8.8.8 > db-01 tcp/22 by temp?'],
    ],
    [
      'a rule on a gateway',
      amended(EDGE, onEdge('allow !10.0.0.0/8 10.0.3.0/24 tcp/3389')),
      EDGE,
      ['opened 203.0.113.7 > db-01 tcp/3389 by temp', 'opened 172.16.0.1 > db-01 tcp/3389 by temp'],
    ],
    [
      "a rule for a gateway's own address",
      amended(EDGE, onEdge('allow 8.8.8.8 198.51.100.2 tcp/22')),
      EDGE,
      ['opened 8.8.8.8 > 198.51.100.2 tcp/22 by temp?'],
    ],
    [
      'a rule for workloads that are not listed',
      amended(UNLISTED, rule('temp', 5, 'allow 8.8.8.8 10.0.7.0/24 udp')),
      UNLISTED,
      ['opened 8.8.8.8 > 10.0.7.1 udp/53 by temp'],
    ],
    [
      'a rule for VMs whose own addresses are not known',
      amended(SHARING, rule('temp', 5, 'allow 8.8.8.8 web icmp')),
      SHARING,
      ['opened 8.8.8.8 > web-01 icmp/8 by temp'],
    ],
    [
      "a VM's second address",
      shop(vm('db-01', '10.0.3.11', '10.0.4.11'), rule('temp', 5, 'allow 8.8.8.8 10.0.4.0/24 any')),
      shop(vm('db-01', '10.0.3.11', '10.0.4.11')),
      ['opened 8.8.8.8 > db-01 tcp/22 by temp'],
    ],
  ])('shows a packet for %s', (_, live, undone, expected) => {
    const kept = undone.map((part) => live.find((one) => JSON.stringify(one) === JSON.stringify(part)) ?? part);
    const { flows, undecided } = effectOf(live, kept);
    expect({ flows: flows.map(brief), undecided }).toEqual({ flows: expected, undecided: false });
    if (live[0].part === 'firewall') for (const flow of flows) expect(confirms(live, flow, { undone })).toBe(true);
  });

  it.each([
    ['a new name', shop({ ...rule('sql', 20, 'allow web db postgres'), name: 'other', logged: true }), SHOP],
    ['a rule that repeats another', shop(rule('again', 5, 'allow web db tcp/5432')), SHOP],
    ['a rule below the default', shop(rule('late', 5, 'allow any any any', { order: [9, 2, 1] })), SHOP],
    ['a move past rules that it does not overlap', shop(rule('sql', 5, 'allow web db postgres')), SHOP],
    ['a move below a rule with a schedule', amended(NIGHTS, rule('sql', 5, 'allow web db postgres')), NIGHTS],
    ['a rule that only one end holds', shop(rule('half', 5, 'allow web db tcp/22', { appliesTo: ends('db') })), SHOP],
    ['a new VM in no group', shop(vm('new', '10.0.1.13')), SHOP],
    ['a deleted VM in no group', lacking(SHOP, 'spare'), SHOP],
  ])('proves that there is none for %s', (_, live, undone) => {
    expect(effectOf(live, undone)).toEqual({ flows: [], opensFromOutside: false, undecided: false });
  });

  it.each([
    ['a default narrowed to IPv4', shop(defaultRule('deny', { family: 4 })), 'other IP version'],
    [
      "a default narrowed to today's workloads",
      shop(group('all', ['web-01', 'web-02', 'db-01', 'spare']), defaultRule('deny', { appliesTo: ends('all') })),
      'a workload is added',
    ],
    ['a rule that repeats another', shop(rule('again', 30, 'allow web db postgres')), 'as the firewall stands'],
  ])('says whether %s, which has no flows, could open some later', (_, live, words) => {
    const effect = effectOf(live, SHOP);
    expect(effect.flows).toEqual([]);
    expect(noEffectText(effect)).toContain(words);
  });

  it('names both ends, their groups and the rule', () => {
    const live = shop({ ...rule('r-7', 5, 'allow 203.0.113.0/24 db any'), name: 'temp' });
    expect(effectOf(live, SHOP)).toEqual({
      flows: [
        {
          effect: 'opened',
          from: { ip: '203.0.113.7' },
          to: { name: 'db-01', ip: '10.0.3.11' },
          service: 'tcp/22',
          rule: 'r-7',
          ruleName: 'temp',
          between: { from: 'outside', to: 'db' },
        },
      ],
      opensFromOutside: true,
      undecided: false,
    });
  });

  it('gives the source port when the packet needs one', () => {
    const services = { traffic: [{ protocol: 17, sourcePorts: [[53, 53]] }] };
    const { flows } = effectOf(shop(rule('temp', 5, 'allow 8.8.8.8 db any', { services })), SHOP);
    expect(flows).toMatchObject([{ service: 'udp/53', sourcePort: 53 }]);
  });

  it("does not call the platform's own DHCP rule an opening", () => {
    const dhcp = rule('dhcp', 1, 'allow any any udp/67-68', { role: 'plumbing', order: [9, 0, 1] });
    const fenced = shop(dhcp, rule('fence', 90, 'deny any web any'));
    expect(effectOf(lacking(fenced, 'fence'), fenced).flows).toEqual([]);
    expect(effectOf(fenced, lacking(fenced, 'fence')).flows.map(brief)).toEqual([
      'closed web-01 > web-02 udp/67 by fence',
    ]);
  });

  it('says "may" for a new member of a group that may have held it before', () => {
    const [live, undone] = [['db-01', 'spare'], ['db-01']].map((members) =>
      shop(group('db', members, { bound: 'at-least' })),
    );
    expect(effectOf(live, undone).flows.map(brief)).toEqual(['opened web-01 > spare tcp/5432 by sql?']);
  });

  it.each([
    ['allow', ['allow'], ['closed']],
    ['deny', ['deny'], ['opened']],
    ['allow and deny', ['deny', 'allow'], ['closed']],
  ])('compares a new schedule on %s rules under the same unknowns', (_, actions, expected) => {
    const rules = (...conditions) =>
      actions.map((action, at) =>
        rule(`r${at}`, at, `${action} unread db tcp/22-${22 + at}`, {
          conditions: ['context profile ssh', ...conditions],
        }),
      );
    const base = shop(defaultRule(actions.at(-1) === 'deny' ? 'allow' : 'deny'));
    const { flows } = effectOf(amended(base, ...rules('schedule nights')), amended(base, ...rules()));
    expect([...new Set(flows.map(({ effect }) => effect))]).toEqual(expected);
  });

  it('sees a new source in a rule whose other sources and service could not be read', () => {
    const [live, undone] = ['unread,8.8.8.8', 'unread'].map((from) => shop(rule('r', 1, `allow ${from} db unread`)));
    expect(effectOf(live, undone).opensFromOutside).toBe(true);
  });

  it('follows a VM that has moved to another address', () => {
    const { flows } = effectOf(shop(vm('db-01', '10.0.3.99')), SHOP);
    expect(flows.map(({ effect, to }) => [effect, to.ip])).toEqual([
      ['opened', '10.0.3.99'],
      ['closed', '10.0.3.11'],
    ]);
  });

  it('is undecided, never empty, when the budget runs out', () => {
    const halves = shop(rule('low', 1, 'allow any db tcp/1-100'), rule('high', 2, 'allow any db tcp/101-200'));
    const live = amended(halves, rule('both', 3, 'allow any db tcp/1-200'));
    expect([1, 100].map((steps) => effectOf(live, halves, { steps }).undecided)).toEqual([true, false]);
  });

  it('finds the same packets among enough rules to need the index', () => {
    const many = shop(
      ...Array.from({ length: 200 }, (_, at) =>
        rule(`r${at}`, 100 + at, `allow 198.51.${at}.0/24 db tcp/${1000 + at}`),
      ),
    );
    const hidden = amended(many, rule('temp', 999, 'allow 198.51.150.8/29 db tcp/1150'));
    const wider = amended(many, rule('temp', 999, 'allow 198.51.150.8/29 db tcp/1150-1151'));
    expect([hidden, wider].map((live) => effectOf(live, many).flows.map(brief))).toEqual([
      [],
      ['opened 198.51.150.9 > db-01 tcp/1151 by temp'],
    ]);
  });
});

describe('the joint effect of several drifts', () => {
  const credits = (live, undone) =>
    Object.fromEntries(
      [...engineFor(live).jointEffectOf(patchBetween(live, undone))].map(([id, { flows }]) => [id, flows.map(brief)]),
    );

  it('credits the rule that decides when two open the same flow', () => {
    const live = shop(rule('first', 1, 'allow 8.8.8.8 db tcp/22'), rule('second', 2, 'allow 8.8.8.8 db tcp/22'));
    expect(effectOf(live, lacking(live, 'first')).flows).toEqual([]);
    expect(credits(live, SHOP)).toEqual({ first: ['opened 8.8.8.8 > db-01 tcp/22 by first'] });
  });

  it('credits a deny that is gone', () => {
    expect(credits(SHOP, shop(rule('block', 1, 'deny 8.8.8.8 any any')))).toEqual({
      block: ['opened 8.8.8.8 > web-01 tcp/443 by https'],
    });
  });

  it('credits both halves of a flow that needs a rule at each end', () => {
    const half = (direction) => rule(direction, 1, 'allow web db tcp/22', { direction });
    expect(Object.keys(credits(shop(half('in'), half('out')), SHOP))).toEqual(['in', 'out']);
  });
});
