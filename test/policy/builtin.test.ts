import { describe, expect, it } from 'vitest';
import { FIREWALL_CHECKS } from '../../lib/policy/builtin/index.ts';
import {
  amended,
  brief,
  defaultRule,
  ends,
  exclusion,
  firewall,
  gateway,
  group,
  lacking,
  outcomesOf,
  policy,
  rule,
  SHOP,
  shop,
  vm,
} from '../firewall/parts.ts';
import { run } from './built-in.ts';

const EVERYONE = ['db-01', 'spare', 'web-01', 'web-02'];
const onEdge = { firewall: 'edge' };

describe('the firewall checks', () => {
  it.each(FIREWALL_CHECKS)('$id is quiet about a sound firewall, and where there is none', (check) => {
    const plumbing = rule('dhcp', 1, 'allow any any udp/67-68', { role: 'plumbing' });
    const layer2 = rule('layer-2', 1, 'allow any any any', { role: 'default', ethernet: true });
    expect(outcomesOf(check, shop(plumbing, layer2))).toEqual([]);
    expect([...check.run({})]).toEqual([]);
  });

  it.each(['deny-by-default', 'firewall-bypass', 'shadowed-rule', 'ambiguous-order'])(
    '%s is a problem, not a pass, when its budget runs out',
    (id) => {
      const model = shop(exclusion('db-01'), rule('tied', 20, 'deny web db any'));
      expect(run(id, model, { steps: 0 })).toContainEqual(
        expect.objectContaining({ problem: expect.stringContaining('Could not decide') }),
      );
    },
  );
});

describe('deny-by-default', () => {
  const gaps = (model) =>
    run('deny-by-default', model).map(({ subject, workloads, flows }) => [subject.key, workloads, brief(flows[0])]);

  it.each([
    [
      'a default that allows',
      shop(defaultRule('allow'), rule('fence', 90, 'deny any web,db any')),
      ['default', ['spare'], 'allowed 203.0.113.7 > spare tcp/22 by default'],
    ],
    ['no default at all', lacking(SHOP, 'default'), ['dfw', EVERYONE, 'allowed 203.0.113.7 > web-01 tcp/22']],
    [
      'a default narrowed by applied-to',
      shop(defaultRule('deny', { appliesTo: ends('db') })),
      ['default', ['spare', 'web-01', 'web-02'], 'allowed 203.0.113.7 > web-01 tcp/22'],
    ],
    [
      'a default for IPv4 only',
      shop(defaultRule('deny', { family: 4 })),
      ['default', EVERYONE, 'allowed 2001:db8::7 > web-01 tcp/22'],
    ],
    [
      'a default for incoming traffic only',
      shop(defaultRule('deny', { direction: 'in' })),
      ['default', EVERYONE, 'allowed web-01 > 203.0.113.7 tcp/22'],
    ],
    [
      'a rule that allows everything',
      shop(rule('all', 90, 'allow any any any')),
      ['all', EVERYONE, 'allowed 203.0.113.7 > web-01 tcp/22 by all'],
    ],
    [
      'an allow-all below a blocklist',
      shop(rule('ssh', 80, 'deny any any tcp/22'), rule('all', 90, 'allow any db any')),
      ['all', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/443 by all'],
    ],
    [
      'an allow-all split by address',
      shop(rule('low', 80, 'allow 0.0.0.0/1 db any'), rule('high', 90, 'allow 128.0.0.0/1 db any')),
      ['low', ['db-01'], 'allowed 1.0.0.1 > db-01 tcp/22 by low'],
    ],
    [
      'an allow-all split by service',
      shop(rule('tcp', 80, 'allow any any tcp/1-65535'), rule('udp', 90, 'allow any any udp')),
      ['tcp', EVERYONE, 'allowed 203.0.113.7 > web-01 tcp/22 by tcp'],
    ],
    [
      'an allow-all split by IP version',
      shop(rule('four', 80, 'allow any db any', { family: 4 }), rule('six', 90, 'allow any db any', { family: 6 })),
      ['four', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/22 by four'],
    ],
    [
      'an allow-all split by direction',
      shop(
        rule('in', 80, 'allow any any any', { direction: 'in' }),
        rule('out', 90, 'allow any any any', { direction: 'out' }),
      ),
      ['in', EVERYONE, 'allowed 203.0.113.7 > web-01 tcp/22 by in'],
    ],
    [
      'an allow-all split by a group and its negation',
      shop(rule('web', 80, 'allow web any any'), rule('rest', 90, 'allow !web any any')),
      ['rest', EVERYONE, 'allowed 203.0.113.7 > web-01 tcp/22 by rest'],
    ],
    [
      'an allow-all for outgoing traffic, with everyone whom it lets out',
      shop(rule('out', 90, 'allow any any any', { direction: 'out' })),
      ['out', EVERYONE, 'allowed web-01 > 203.0.113.7 tcp/22 by out'],
    ],
    [
      'an allow-all from all but a blocklist',
      shop(rule('all', 90, 'allow !198.51.100.0/24 db any', { family: 4 })),
      ['all', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/22 by all'],
    ],
    [
      'an allow-all applied to a group of unknown members',
      shop(
        group('some', ['db-01', 'spare'], { bound: 'at-most' }),
        rule('all', 90, 'allow any any any', { appliesTo: ends('some') }),
      ),
      ['all', ['db-01', 'spare'], 'allowed 203.0.113.7 > db-01 tcp/22 by all?'],
    ],
    [
      'an allow-all to a group that could not be read',
      shop(rule('all', 90, 'allow any unread any')),
      ['all', EVERYONE, 'allowed 203.0.113.7 > web-01 tcp/22 by all?'],
    ],
    [
      'an allow-all to a group of which some members are known, with only those',
      shop(group('some', ['db-01'], { bound: 'at-least' }), rule('all', 90, 'allow any some any')),
      ['all', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/22 by all'],
    ],
    [
      'an allow-all that is uncertain, although another rule allows its example',
      shop(
        rule('all', 80, 'allow any db any', { conditions: ['schedule nights'] }),
        rule('ssh', 90, 'allow any db tcp/22'),
      ),
      ['all', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/22 by all?'],
    ],
    [
      'an allow-all on a schedule',
      shop(rule('all', 90, 'allow any db any', { conditions: ['schedule nights'] })),
      ['all', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/22 by all?'],
    ],
    [
      "a policy's own default",
      shop(rule('rest', 99, 'allow any any any', { role: 'policy-default', appliesTo: ends('db') })),
      ['rest', ['db-01'], 'allowed 203.0.113.7 > db-01 tcp/22 by rest'],
    ],
    [
      'a firewall with no workloads yet',
      [firewall(), defaultRule('allow')],
      ['default', undefined, 'allowed 203.0.113.7 > 10.0.0.1 tcp/22 by default'],
    ],
    [
      'an allow-all with no workloads yet',
      [firewall(), rule('all', 1, 'allow any any any'), defaultRule('deny')],
      ['all', undefined, 'allowed 203.0.113.7 > 10.0.0.1 tcp/22 by all'],
    ],
    [
      'a network of workloads that are not listed',
      [firewall({ unlistedWorkloads: true }), rule('all', 1, 'allow any 10.0.7.0/24 any'), defaultRule('deny')],
      ['all', undefined, 'allowed 203.0.113.7 > 10.0.7.1 tcp/22 by all'],
    ],
    [
      'a gateway, whatever the distributed firewall does',
      shop(gateway('edge'), defaultRule('allow', onEdge)),
      ['default', undefined, 'allowed 203.0.113.7 > web-01 tcp/22 by default'],
    ],
  ])('gives one finding for %s', (_, model, expected) => {
    expect(gaps(model)).toEqual([expected]);
  });

  it.each([
    ['half of an allow-all', shop(rule('low', 80, 'allow 0.0.0.0/1 db any'))],
    ['half of one, written as a negation', shop(rule('low', 80, 'allow !128.0.0.0/1 db any', { family: 4 }))],
    ['a rule from a group that could not be read', shop(rule('some', 80, 'allow unread db any'))],
    ['a service that could not be read', shop(rule('some', 80, 'allow any db unread'))],
    ['everything within the estate', shop(rule('inside', 80, 'allow 10.0.0.0/8 db any'))],
    ['a rule that lets servers out', shop(rule('out', 80, 'allow web any any'))],
    [
      'an allow-all that a deny hides',
      shop(rule('none', 80, 'deny any any any'), rule('all', 90, 'allow any any any')),
    ],
    [
      'a default that nothing reaches',
      shop(defaultRule('allow'), rule('a', 80, 'deny web any any'), rule('b', 90, 'deny !web any any')),
    ],
    ['a layer-2 allow-all', shop(rule('all', 1, 'allow any any any', { ethernet: true }))],
    ['a firewall that is off, which is a bypass', shop(firewall({ enabled: false }), defaultRule('allow'))],
    [
      'a gateway without rules, in front of a firewall that is off',
      shop(firewall({ enabled: false }), gateway('edge')),
    ],
    [
      'a gateway that lets only insiders out',
      [gateway('edge'), rule('out', 1, 'allow 10.0.0.0/8 any any', onEdge), defaultRule('deny', onEdge)],
    ],
  ])('is quiet about %s', (_, model) => {
    expect(gaps(model)).toEqual([]);
  });

  it('keeps apart the rules that open different workloads', () => {
    const model = shop(
      rule('a', 80, 'allow any db any', { family: 4 }),
      rule('b', 90, 'allow any web any', { family: 6 }),
    );
    expect(gaps(model).map(([cause]) => cause)).toEqual(['a', 'b']);
  });

  it("names the rules of a split, involves their owners, and takes the platform's fix for a default", () => {
    const [split] = run(
      'deny-by-default',
      shop(rule('tcp', 80, 'allow any db tcp'), rule('udp', 90, 'allow any db udp')),
    );
    expect(split).toMatchObject({
      severity: 'high',
      title: 'No deny by default: rules tcp and udp in main together allow all traffic',
    });
    expect(split.involves.map(({ key }) => key)).toEqual(['tcp', 'main', 'db', 'udp']);
    expect(run('deny-by-default', shop(defaultRule('allow')))).toMatchObject([{ fix: 'End dfw with a deny.' }]);
  });
});

describe('firewall-bypass', () => {
  const bypasses = (model, managed) =>
    run('firewall-bypass', model, { managed }).map(({ severity, title, flows }) => [
      severity,
      title,
      ...flows.map(brief),
    ]);
  const off = gateway('edge', { enabled: false });

  it.each([
    [
      'a protected VM that is excluded',
      shop(exclusion('db-01')),
      [],
      [['critical', 'db-01 is excluded from the firewall', 'allowed 203.0.113.7 > db-01 tcp/22']],
    ],
    [
      'one that Terraform excludes',
      shop(exclusion('db-01')),
      ['db-01'],
      [['high', 'db-01 is excluded from the firewall', 'allowed 203.0.113.7 > db-01 tcp/22']],
    ],
    [
      'a group that is excluded',
      shop(exclusion('x', { workloads: [], groups: ['web'] })),
      [],
      [['critical', 'web-01 and web-02 are excluded from the firewall', 'allowed 203.0.113.7 > web-01 tcp/22']],
    ],
    [
      'a VM that only the default protects',
      shop(exclusion('spare')),
      [],
      [['critical', 'spare is excluded from the firewall', 'allowed 203.0.113.7 > spare tcp/22']],
    ],
    ['such a VM that Terraform excludes', shop(exclusion('spare')), ['spare'], []],
    [
      'a VM that a deny confines, and Terraform excludes',
      shop(exclusion('spare'), group('jail', ['spare']), rule('confine', 1, 'deny jail any any')),
      ['spare'],
      [['high', 'spare is excluded from the firewall', 'allowed 203.0.113.7 > spare tcp/22']],
    ],
    ["the platform's own exclusion", shop(exclusion('db-01', { builtIn: true })), [], []],
    ['a VM to which nothing would be denied', shop(exclusion('spare'), defaultRule('allow')), [], []],
    [
      'a firewall that is off',
      shop(firewall({ enabled: false })),
      [],
      [['critical', 'The distributed firewall is off', 'allowed 203.0.113.7 > web-01 tcp/22']],
    ],
    [
      'a gateway firewall that is off',
      [off, rule('keep', 1, 'deny 10.0.3.0/24 any any', onEdge)],
      [],
      [['critical', 'The firewall of gateway edge is off', 'allowed 10.0.3.1 > 203.0.113.7 tcp/22']],
    ],
    ['a gateway that only routes', [off, defaultRule('allow', onEdge)], [], []],
  ])('judges %s', (_, model, managed, expected) => {
    expect(bypasses(model, managed)).toEqual(expected);
  });

  it.each([
    ['drift', ['spare'], 'critical', 'Undo the drift that put db-01 in x'],
    ['Terraform', ['spare', 'db-01'], 'high', 'in the Terraform configuration'],
  ])('shows the protected VM that %s put in an excluded group', (_, declared, severity, fix) => {
    const excluded = exclusion('x', { workloads: [], groups: ['scanner'] });
    const model = shop(vm('spare', '10.0.0.5'), group('scanner', ['spare', 'db-01']), excluded);
    const undone = amended(model, group('scanner', declared));
    expect(run('firewall-bypass', model, { managed: ['x'], undone })).toMatchObject([
      { severity, fix: expect.stringContaining(fix), flows: [{ to: { name: 'db-01' } }] },
    ]);
  });
});

describe('shadowed-rule', () => {
  const shadows = (model) =>
    run('shadowed-rule', model).map(({ subject, severity, evidence }) => [subject.key, severity, evidence]);
  const early = { order: [2, 1, 5] };

  it.each([
    ['a deny hidden by an allow', shop(rule('late', 30, 'deny 8.8.8.8 web tcp/443')), [['late', 'high', ['https']]]],
    ['an allow hidden by a deny', shop(rule('wall', 15, 'deny any db any')), [['sql', 'medium', ['wall']]]],
    [
      'a rule that repeats another',
      shop(rule('again', 30, 'allow 10.0.1.11 db tcp/5432')),
      [['again', 'low', ['sql']]],
    ],
    [
      'a rule that two hide together',
      shop(rule('a', 1, 'deny 10.0.1.11 db any'), rule('b', 2, 'deny 10.0.1.12 db any')),
      [['sql', 'medium', ['a', 'b']]],
    ],
    [
      'a deny that narrow allows hide, above a wide deny',
      shop(
        rule('a', 1, 'allow 8.8.8.8 db any'),
        rule('b', 2, 'allow 8.8.4.4 db any'),
        rule('wall', 30, 'deny any db any'),
        rule('late', 40, 'deny 8.8.8.8,8.8.4.4 db any'),
      ),
      [['late', 'high', ['a', 'b']]],
    ],
    [
      'a deny that narrow denies repeat, above a wide allow',
      shop(
        rule('a', 1, 'deny 8.8.8.8 web any'),
        rule('b', 2, 'deny 8.8.4.4 web any'),
        rule('late', 40, 'deny 8.8.8.8,8.8.4.4 web tcp/443'),
      ),
      [['late', 'low', ['a', 'b']]],
    ],
    [
      'a deny that a jump skips, to an allow',
      shop(rule('skip', 0, 'jump any db any', { order: [2, 1, 1] }), rule('wall', 0, 'deny web db any', early)),
      [['wall', 'high', ['skip']]],
    ],
    [
      'a deny that a jump skips, to another deny',
      shop(rule('skip', 0, 'jump any db any', { order: [2, 1, 1] }), rule('wall', 0, 'deny web db udp', early)),
      [['wall', 'medium', ['skip']]],
    ],
    ['a rule whose workload is excluded', shop(exclusion('db-01'), exclusion('web-01'), exclusion('web-02')), []],
    [
      'a rule below one with a condition',
      shop(rule('wall', 1, 'deny any db any', { conditions: ['schedule nights'] })),
      [],
    ],
    [
      'a rule that a jump leads to',
      shop(rule('skip', 0, 'jump web db any', { order: [2, 1, 1] }), rule('wall', 0, 'deny any db any', early)),
      [],
    ],
    [
      "a rule that tomorrow's VM would reach",
      shop(
        group('all', EVERYONE),
        rule('a', 70, 'deny any all any'),
        rule('b', 71, 'deny all any any'),
        rule('c', 72, 'deny any any any'),
      ),
      [],
    ],
    ['the default rule', shop(rule('none', 90, 'deny any any any')), []],
  ])('judges %s', (_, model, expected) => {
    expect(shadows(model)).toEqual(expected);
  });

  const wide = rule('wide', 1, 'allow web db tcp');
  it.each([
    ['a managed rule', wide, ['sql', 'wide'], [], 'Remove sql.'],
    ['a hand-made rule', wide, ['sql'], [], 'Keep sql'],
    ['a hand-made deny', rule('wide', 1, 'deny web db tcp'), ['sql'], [], 'Keep sql'],
    ['a changed rule', wide, ['sql', 'wide'], [rule('wide', 1, 'allow web db tcp/22')], 'Keep sql'],
    [
      'a rule whose group has changed',
      rule('wide', 1, 'allow web some tcp'),
      ['sql', 'wide'],
      [group('some', [])],
      'Keep sql',
    ],
    ['an allow-all', rule('wide', 1, 'allow any db any'), ['sql', 'wide'], [], 'Keep sql'],
    ['a managed rule, when it is hand-made itself', wide, ['wide'], [], 'Remove sql.'],
  ])('gives safe advice for a rule below %s', (_, hider, managed, was, fix) => {
    const model = shop(group('some', ['db-01']), hider);
    expect(run('shadowed-rule', model, { managed, undone: amended(model, ...was) })).toMatchObject([
      { subject: { key: 'sql' }, fix: expect.stringContaining(fix) },
    ]);
  });

  it('blames an allow-all above 1,000 rules, once for the allows and once for the denies', () => {
    const hidden = Array.from({ length: 998 }, (_, at) =>
      rule(`r${at}`, 100 + at, `${at < 20 ? 'deny' : 'allow'} web db tcp/${1000 + at}`),
    );
    const found = run('shadowed-rule', [...shop(rule('all', 1, 'allow any any any')), ...hidden]);
    expect(found.map(({ subject, severity, title }) => [subject.key, severity, title])).toEqual([
      ['all', 'low', 'Rule all in main hides 980 rules that would decide the same way'],
      ['all', 'high', 'Rule all in main hides 20 rules that would decide otherwise'],
    ]);
    expect(found[1].involves).toContainEqual({ type: 'rule', key: 'r19' });
  });
});

describe('dead-rule', () => {
  const empty = shop(group('nobody', []), group('far', [], { addresses: ['8.8.8.8'] }));

  it.each([
    ['an empty source', rule('r', 1, 'allow nobody db any'), ['Rule r in main matches nothing: its source is empty']],
    [
      'a scope without workloads',
      rule('r', 1, 'deny any any any', { appliesTo: ends('far') }),
      ['Rule r in main matches nothing: its applied-to is empty'],
    ],
    ['a negated empty group', rule('r', 1, 'allow !nobody db any'), []],
    ['a group that could not be read', rule('r', 1, 'allow unread db any'), []],
    ['a rule that is disabled', rule('r', 1, 'allow nobody db any', { enabled: false }), []],
  ])('judges %s', (_, added, expected) => {
    expect(run('dead-rule', amended(empty, added)).map(({ title }) => title)).toEqual(expected);
  });

  it('leaves the rules of an unbound policy to empty-policy', () => {
    const model = amended(empty, policy('main', { appliesTo: { groups: [] } }), rule('r', 1, 'allow nobody db any'));
    expect(run('dead-rule', model)).toEqual([]);
    expect(run('empty-policy', model)).toMatchObject([{ title: 'Policy main is bound to no group' }]);
  });
});

describe('empty-policy', () => {
  it('gives one finding for both faults, and a worse one when Terraform applied the policy', () => {
    const model = shop(policy('a', { appliesTo: {} }), policy('b'), policy('own', { builtIn: true }));
    expect(run('empty-policy', model, { managed: ['a'] })).toMatchObject([
      { severity: 'medium', title: 'Policy a has no rules and is bound to no group' },
      { severity: 'low', title: 'Policy b has no rules' },
    ]);
  });
});

describe('ambiguous-order', () => {
  const other = (id, text) => rule(id, 1, text, { policy: 'other' });

  it.each([
    [
      'two policies with one number',
      [other('x', 'deny any db any'), other('y', 'deny any web any')],
      ['Policies main and other have no defined order, and disagree'],
    ],
    [
      'two rules with one number',
      [rule('wall', 20, 'deny any db any')],
      ['Rules sql and wall of policy main have no defined order, and disagree'],
    ],
    ['tied rules that agree', [other('x', 'allow any db any')], []],
    ['tied rules that share no packet', [other('x', 'deny any db udp')], []],
    [
      'tied rules that an earlier one hides',
      [other('x', 'deny any db any'), rule('top', 1, 'deny any db any', { order: [1, 1, 1] })],
      [],
    ],
  ])('judges %s', (_, added, expected) => {
    expect(run('ambiguous-order', shop(policy('other'), vm('idle'), ...added)).map(({ title }) => title)).toEqual(
      expected,
    );
  });
});
