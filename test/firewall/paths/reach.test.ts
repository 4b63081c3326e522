import { describe, expect, it } from 'vitest';
import { severityOfEffect } from '../../../lib/firewall/effect.ts';
import { listingText, reachText } from '../../../lib/firewall/reach-text.ts';
import { listWays, waysFromOutside } from '../../../lib/firewall/ways-in.ts';
import { Secrets } from '../../../lib/judge/secrets.ts';
import { modelWithoutSecrets } from '../../../lib/judge/without-secrets.ts';
import { flowPolicySchema, prove } from '../../../lib/policy/flows.ts';
import { amended, defaultRule, engineFor, gateway, patchBetween, rule, shop, vm } from '../parts.ts';
import { ask, balancer, forwarding, nat, network, router, selection } from './parts.ts';

const on = (firewall) => ({ firewall, policy: firewall });

/** The shop behind two tier-1s. The tier-0 lets in HTTPS to the web servers, and drops the rest. */
const ROUTED = shop(
  router('t0'),
  router('front', 't0'),
  router('back', 't0'),
  network('web-net', '10.0.1.0/24', 'front'),
  network('db-net', '10.0.3.0/24', 'back'),
  network('spare-net', '10.0.9.0/24', 'back'),
  gateway('t0'),
  rule('https-in', 1, 'allow any web tcp/443', on('t0')),
  defaultRule('deny', { id: 'drop', name: 'drop', firewall: 't0' }),
);
const routed = (...parts) => amended(ROUTED, ...parts);
const SSH = rule('ssh', 1, 'allow any db tcp/22');
const BYPASS = nat('publish', 't0', 'dnat 198.51.100.25 10.0.3.11', {
  firewallSees: 'nothing',
  ...forwarding(2222, 22),
});
const TENANTS = routed(
  network('db-net', '10.0.3.0/24', 'back', { workloads: ['db-01'], advertised: 'no' }),
  network('twin-net', '10.0.3.0/24', 'front', { workloads: ['twin'], advertised: 'no' }),
  vm('twin', '10.0.3.11'),
  rule('ssh', 1, 'allow any any tcp/22'),
  rule('ssh-in', 2, 'allow any any tcp/22', on('t0')),
  nat('publish', 'back', 'dnat 198.51.100.25 10.0.3.11'),
);
const pool = { members: { groups: ['db'] }, ports: [[5432, 5432]], source: ['100.64.0.1'] };
const BALANCED = routed(
  balancer('vip', 'back', '198.51.100.30', 'tcp/443', pool),
  rule('vip-in', 2, 'allow any 198.51.100.30 tcp/443', on('t0')),
  rule('from-balancer', 1, 'allow 100.64.0.1 db postgres'),
);

describe('reach along a path', () => {
  it.each([
    ['allow', 'outside group:web tcp/443', ROUTED],
    ['deny', 'outside vm:db-01 tcp/22', routed(SSH)],
    ['allow', 'outside vm:db-01 tcp/22', routed(SSH, BYPASS)],
    ['allow', 'outside 198.51.100.25 tcp/2222', routed(SSH, BYPASS)],
    ['deny', 'outside 198.51.100.25 tcp/22', routed(SSH, BYPASS)],
    ['partly', 'outside 198.51.100.25 tcp', routed(SSH, BYPASS)],
    ['allow', 'group:web group:db tcp/5432', ROUTED],
    ['deny', 'group:web group:db tcp/5432', routed(gateway('back'), defaultRule('deny', { firewall: 'back' }))],
    ['deny', 'group:web group:db tcp/5432', routed(network('db-net', '10.0.3.0/24', 'back', { advertised: 'no' }))],
    ['deny', 'outside 10.0.1.0/24 tcp/22', routed(defaultRule('allow', { id: 'drop', firewall: 't0' }))],
    ['may', 'outside vm:lost tcp/22', routed(vm('lost', '10.7.0.1'), rule('ssh', 1, 'allow any any tcp/22'))],
    ['partly', 'any vm:db-01 tcp/22', routed(SSH, BYPASS, rule('last', 0, 'deny 192.168.0.0/16 db any'))],
    ['allow', 'outside vm:db-01 tcp/22', TENANTS],
    ['deny', 'outside vm:twin tcp/22', TENANTS],
    ['allow', '8.8.8.8 vm:db-01 tcp/5432', BALANCED],
  ])('says %s for %s', (verdict, question, model) => {
    expect(ask(model, question).verdict).toBe(verdict);
  });

  it('prints each translation and deciding rule', () => {
    const words = { from: 'outside', to: 'vm:db-01', service: 'tcp/22-23' };
    expect(reachText({ ...ask(routed(SSH, BYPASS), 'outside vm:db-01 tcp/22-23'), ...words })).toMatchInlineSnapshot(`
      "Partly allowed: outside → vm:db-01 on tcp/22-23

      203.0.113.7 → 198.51.100.25 → db-01 (10.0.3.11) on tcp/22 is allowed
        NAT rule publish  198.51.100.25 tcp/2222 → 10.0.3.11 tcp/22; bypasses the firewall of t0
        dfw               allowed by rule ssh [ssh], entering db-01

      203.0.113.7 → db-01 (10.0.3.11) on tcp/23 is denied
        Gateway t0  denied by rule drop [drop], inbound
        dfw         denied by rule default [default], entering db-01

      This is the firewall as configured; no packet was sent.
      "
    `);
  });

  it('never says denied where a stored run had to mask a NAT rule', () => {
    for (const secret of ['198.51.100.25', '2222']) {
      const stored = modelWithoutSecrets(routed(SSH, BYPASS), new Secrets([secret]));
      expect(JSON.stringify(stored)).not.toContain(secret);
      expect(ask(stored, 'outside vm:db-01 tcp/22').verdict).toBe('may');
    }
  });
});

describe('the list of ways', () => {
  it('gives each rule and way in, in groups and port ranges', () => {
    const model = routed(
      SSH,
      BYPASS,
      rule('not-web', 0, 'deny web db tcp/22'),
      rule('range', 30, 'allow web db tcp/8000-8100'),
    );
    const listing = listWays(engineFor(model), { to: selection('any vm:db-01 any').to });
    expect(listingText({ ...listing, from: 'any', to: 'vm:db-01', service: 'any' })).toMatchInlineSnapshot(`
      "Allowed in 4 ways: any → vm:db-01 on any

      vm:spare → vm:db-01 on tcp/22
        allowed by rule ssh [ssh]
      outside, 10.0.0.0/24, 10.0.2.0/24, 10.0.4.0-10.0.8.255, 10.0.10.0-10.255.255.255, 172.16.0.0/12, 192.168.0.0/16 → 198.51.100.25 on tcp/2222 → vm:db-01 on tcp/22
        allowed by rule ssh [ssh]
      group:web → vm:db-01 on tcp/5432
        allowed by rule sql [sql]
      group:web → vm:db-01 on tcp/8000-8100
        allowed by rule range [range]

      This is the firewall as configured; no packet was sent.
      "
    `);
  });

  it('from outside names the public address, the workloads and the rules', () => {
    const { ways } = waysFromOutside(engineFor(BALANCED));
    expect(ways.map(({ rules, ...way }) => ({ ...way, rules: rules.map(({ id }) => id) }))).toEqual([
      {
        address: '198.51.100.30',
        services: ['tcp/443'],
        from: ['outside'],
        workloads: ['db-01'],
        rules: ['vip', 'vip-in', 'from-balancer'],
      },
      {
        address: '10.0.1.11-10.0.1.12',
        services: ['tcp/443'],
        from: ['outside'],
        workloads: ['web-01', 'web-02'],
        rules: ['https-in', 'https'],
      },
    ]);
  });
});

describe('a change on the path', () => {
  const effectOf = (live, undone) => engineFor(live).effectOf(patchBetween(live, undone));

  it('is critical when it lets the outside in through NAT', () => {
    const effect = effectOf(routed(SSH, BYPASS), routed(SSH));
    expect(effect.flows).toMatchObject([
      { effect: 'opened', via: '198.51.100.25', to: { name: 'db-01' }, service: 'tcp/22' },
    ]);
    expect(severityOfEffect(effect)).toBe('critical');
  });

  it('is high, and names the rule, when another firewall still stops it', () => {
    const effect = effectOf(routed(BYPASS), ROUTED);
    expect(effect.flows).toMatchObject([{ effect: 'opened', via: '198.51.100.25', stoppedBy: 'default' }]);
    expect(severityOfEffect(effect)).toBe('high');
  });

  it('does nothing when it only renumbers a NAT rule, whatever else is unknown', () => {
    const unsure = { ...SSH, conditions: ['schedule nights'] };
    expect(effectOf(routed(unsure, BYPASS), routed(unsure, { ...BYPASS, order: [1, 7] })).flows).toEqual([]);
  });

  it('opens the other rules on an address that it is the first to advertise', () => {
    const waiting = routed(SSH, { ...BYPASS, advertised: 'no' });
    const live = amended(waiting, nat('web', 't0', 'dnat 198.51.100.25 10.0.1.11', forwarding(80, 80)));
    expect(effectOf(live, waiting).flows[0]).toMatchObject({ via: '198.51.100.25', to: { name: 'db-01' } });
  });

  it("opens a pool's new member", () => {
    const undone = amended(BALANCED, balancer('vip', 'back', '198.51.100.30', 'tcp/443', { ...pool, members: {} }));
    expect(effectOf(BALANCED, undone).flows).toMatchObject([
      { effect: 'opened', via: '198.51.100.30', to: { name: 'db-01' } },
    ]);
  });
});

describe("a user's flow", () => {
  const tagged = { ...vm('db-01', '10.0.3.11'), tags: ['env|prod'] };
  const broken = (entry) => [
    ...prove(
      flowPolicySchema.parse({ id: 'f', service: 'any', expect: 'deny', ...entry }),
      engineFor(routed(SSH, BYPASS, tagged)),
    ),
  ];

  it.each([
    [['ssh'], { from: 'outside', to: 'tag:ENV|prod' }],
    [['https', 'ssh'], { from: ['outside', 'vm:spare'], to: ['group:web', 'group:db'] }],
    [[], { from: 'outside', to: 'group:db', except: { to: '198.51.100.25' } }],
    [['ssh'], { from: 'outside', to: 'group:db', except: { to: 'outside' } }],
    [[], { from: 'outside', to: 'group:web', service: 'tcp/443', expect: 'allow' }],
  ])('is broken by %j for %j', (rules, entry) => {
    expect(
      broken(entry)
        .map(({ subject }) => subject.key)
        .sort(),
    ).toEqual(rules);
  });

  it('is not proved when a tag of its list matches nothing', () => {
    expect(broken({ from: 'outside', to: ['group:db', 'tag:env|prd'] })).toMatchObject([
      { problem: expect.stringContaining('No VM has the tag env|prd') },
    ]);
  });
});
