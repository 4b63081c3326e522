import { describe, expect, it } from 'vitest';
import { reach } from '../../lib/firewall/reach.ts';
import { reachText } from '../../lib/firewall/reach-text.ts';
import { parseEnd, parseService } from '../../lib/firewall/selectors.ts';
import { confirms } from '../support/first-match.ts';
import { defaultRule, engineFor, exclusion, firewall, gateway, group, rule, SHOP, shop, vm } from './parts.ts';

function ask(model, question, options) {
  const [from, to, service] = question.split(' ');
  const answer = reach(engineFor(model, options), {
    from: parseEnd(from),
    to: parseEnd(to),
    service: parseService(service),
  });
  for (const flow of answer.firewalls.flatMap(({ flows }) => flows)) expect(confirms(model, flow)).toBe(true);
  return { ...answer, from, to, service };
}

const EDGE = [gateway('edge', { inside: ['10.0.0.0/16'] }), defaultRule('deny', { firewall: 'edge' })];
const UNLISTED = shop(
  firewall({ unlistedWorkloads: true }),
  rule('out', 1, 'allow web any udp/53', { direction: 'out' }),
);
const SHARING = ['web-01', 'web-02'].map((id) => ({ ...vm(id, '10.0.1.11', '10.0.1.12'), addressesShared: true }));

describe('reach', () => {
  it.each([
    ['allow', 'vm:web-01 10.0.3.11 tcp/5432', SHOP],
    ['deny', 'vm:db-01 group:web tcp/22', SHOP],
    ['partly', 'group:web group:db tcp/5000-6000', SHOP],
    ['partly', 'any vm:db-01 tcp/5432', SHOP],
    [
      'may',
      'group:web group:db tcp/5432',
      shop(rule('nights', 1, 'deny any db any', { conditions: ['schedule nights'] })),
    ],
    ['may', 'group:web group:db tcp/5432', shop(rule('tied', 20, 'deny any db any'))],
    ['deny', 'group:web group:db tcp/5432', shop(rule('layer-2', 1, 'deny web db any', { ethernet: true }))],
    [
      'partly',
      'group:web group:db tcp',
      shop(
        rule('skip', 0, 'jump web db postgres', { order: [2, 1, 1] }),
        rule('fence', 0, 'deny any any any', { order: [2, 1, 2] }),
      ),
    ],
    ['allow', '8.8.8.8 10.7.7.7 any', SHOP],
    ['deny', '8.8.8.8 10.0.7.7 any', EDGE],
    ['deny', '8.8.8.8 10.7.7.7 any', UNLISTED],
    ['may', 'vm:web-01 10.7.7.7 udp/53', UNLISTED],
    ['allow', 'vm:web-01 vm:db-01 tcp/5432', shop(...SHARING)],
    ['may', 'vm:web-01 vm:db-01 tcp/5432', shop(...SHARING, rule('one', 1, 'deny 10.0.1.12 any any'))],
  ])('says %s for %s', (verdict, question, model) => {
    expect(ask(model, question).verdict).toBe(verdict);
  });

  it('says undecided when the budget runs out', () => {
    expect(ask(SHOP, 'any any any', { steps: 1 }).verdict).toBe('undecided');
  });

  it("takes a group's uncertain members for part of it, not for a namesake", () => {
    const unsure = group('db#partly', ['spare'], { name: 'db', bound: 'at-most' });
    expect(ask(shop(unsure, group('db', ['db-01'], { groups: [unsure.id] })), '8.8.8.8 group:db any').verdict).toBe(
      'deny',
    );
  });

  it('prints once a packet that may go either way', () => {
    const model = shop(rule('l7', 1, 'allow any db tcp/22', { conditions: ['context profile ssh'] }));
    expect(reachText(ask(model, '8.8.8.8 vm:db-01 tcp/22')).match(/8.8.8.8 → db-01/g)).toHaveLength(1);
  });

  it('refuses a packet that cannot exist', () => {
    expect(() => ask(SHOP, 'vm:db-01 10.0.3.11 any')).toThrow('No such packet can exist');
    expect(() => ask(SHOP, '2001:db8::1 vm:db-01 any')).toThrow('No such packet can exist');
  });

  it('prints the deciding rule at each end, and each gateway by itself', () => {
    const model = shop(...EDGE, exclusion('web-01'), { ...rule('dns', 1, 'allow any any udp'), name: 'dns\u001b[2J' });
    expect(reachText(ask(model, '10.0.1.0/24 8.8.8.8 any'))).toMatchInlineSnapshot(`
      "Partly allowed: 10.0.1.0/24 → 8.8.8.8 on any, unless it crosses edge

      dfw: partly allowed
        web-01 (10.0.1.11) → 8.8.8.8 on tcp/22 is allowed
          leaving the source        not checked: the workload is excluded
          entering the destination  not checked: no workload is there
        web-02 (10.0.1.12) → 8.8.8.8 on tcp/22 is denied
          leaving the source        denied by rule default of last [default]
          entering the destination  not checked: no workload is there

      Gateway edge, by itself: denied
        web-01 (10.0.1.11) → 8.8.8.8 on tcp/22 is denied
          crossing the gateway      denied by rule default of last [default]

      This is the firewall as configured; no packet was sent.
      "
    `);
  });
});
