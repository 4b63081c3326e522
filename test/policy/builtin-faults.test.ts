import { describe, expect, it } from 'vitest';
import { noEffectText } from '../../lib/firewall/describe.ts';
import { severityOfEffect } from '../../lib/firewall/effect.ts';
import { FIREWALL_CHECKS } from '../../lib/policy/builtin/index.ts';
import {
  amended,
  brief,
  defaultRule,
  engineFor,
  exclusion,
  firewall,
  group,
  patchBetween,
  rule,
  SHOP,
  shop,
  vm,
} from '../firewall/parts.ts';
import { ask } from '../firewall/paths/parts.ts';
import { run } from './built-in.ts';

describe('deny-by-default', () => {
  it.each(['tcp', 'udp'])('finds a rule that allows every port of %s alone', (protocol) => {
    expect(run('deny-by-default', shop(rule('all', 80, `allow any any ${protocol}/1-65535`)))).toMatchObject([
      { severity: 'high', title: `No deny by default: rule all in main allows all ${protocol.toUpperCase()} traffic` },
    ]);
  });

  it('has the same evidence after a VM is built, and still gives that of earlier releases', () => {
    const open = shop(defaultRule('allow'));
    const [[before], [after]] = [open, amended(open, vm('new', '10.0.9.12'))].map((model) =>
      run('deny-by-default', model),
    );
    expect(after.evidence).toEqual(before.evidence);
    expect(before.formerEvidence).toEqual({
      workloads: ['db-01', 'spare', 'web-01', 'web-02'],
      direction: 'in',
      families: [4, 6],
    });
  });
});

it('shows a packet that switching the firewall off let through, and not one to an excluded VM', () => {
  const [off] = run('firewall-bypass', shop(firewall({ enabled: false }), exclusion('web-01', { builtIn: true })));
  expect(off.flows.map(brief)).toEqual(['allowed 203.0.113.7 > web-02 tcp/22']);
});

describe('dead-rule', () => {
  it.each([
    ['a deny on an empty group', 'deny', {}],
    ['an allow that waits for a tag', 'allow', { dynamic: true }],
  ])('only notes %s, and does not advise removing it', (_, action, traits) => {
    const [found] = run(
      'dead-rule',
      shop(group('quarantine', [], traits), rule('r', 1, `${action} quarantine any any`)),
    );
    expect(found.severity).toBe('info');
    expect(found.fix).not.toMatch(/remove/i);
  });

  it('says nothing of a deny from a group of unknown members', () => {
    const model = shop(group('malicious', [], { bound: 'at-least' }), rule('r', 1, 'deny malicious any any'));
    expect(['dead-rule', 'shadowed-rule'].flatMap((id) => run(id, model))).toEqual([]);
  });
});

describe('shadowed-rule never advises weakening a deny', () => {
  const deny = rule('no-telnet', 1, 'deny any any tcp/23');

  it('above a hand-made allow', () => {
    const [{ fix }] = run('shadowed-rule', shop(deny, rule('telnet', 2, 'allow any db tcp/23')), {
      managed: ['no-telnet'],
    });
    expect(fix).toMatch(/^Remove telnet\./);
    expect(fix).not.toMatch(/move telnet above|narrow/i);
  });

  it('above many', () => {
    const allows = Array.from({ length: 11 }, (_, at) => rule(`t${at}`, 2 + at / 20, `allow 10.5.0.${at} db tcp/23`));
    expect(run('shadowed-rule', shop(deny, ...allows))).toMatchObject([
      { fix: expect.not.stringMatching(/narrow|move down/i) },
    ]);
  });
});

describe('under a default that allows', () => {
  const open = shop(defaultRule('allow'));

  it.each([
    ['any', 'high', 'allowed 203.0.113.7 > db-01 tcp/3389 by rdp'],
    ['web', 'medium', 'allowed web-01 > db-01 tcp/3389 by rdp'],
  ])('a new rule from %s is %s: one step below what it would be if the default denied', (from, severity, flow) => {
    const live = amended(open, rule('rdp', 1, `allow ${from} db tcp/3389`));
    const effect = engineFor(live).effectOf(patchBetween(live, open));
    expect([severityOfEffect(effect), brief(effect.flows[0]), effect.opensFromOutside]).toEqual([
      severity,
      flow,
      false,
    ]);
    expect(noEffectText(effect)).toContain('Only the default hides it');
  });

  it('a new rule that another rule covers still has no effect', () => {
    const live = amended(open, rule('again', 1, 'allow any web tcp/443'));
    expect(severityOfEffect(engineFor(live).effectOf(patchBetween(live, open)))).toBe('info');
  });
});

describe('something that is not modelled', () => {
  const section = (can) => ({
    part: 'unmodelled',
    id: 's',
    name: 'section old',
    firewall: 'dfw',
    can,
    destinations: { groups: ['db'] },
  });

  it.each([
    ['decide', 'outside vm:db-01 tcp/22', 'may'],
    ['stop', 'outside vm:db-01 tcp/22', 'deny'],
    ['stop', 'group:web vm:db-01 tcp/5432', 'may'],
    ['decide', 'outside vm:spare tcp/22', 'deny'],
  ])('that can %s makes %s %s', (can, question, verdict) => {
    const answer = ask([...SHOP, section(can)], question);
    expect(answer.verdict).toBe(verdict);
    if (verdict === 'may') expect(JSON.stringify(answer)).toContain('section old');
  });

  it('raises no alarm by itself', () => {
    expect(FIREWALL_CHECKS.flatMap(({ id }) => run(id, [...SHOP, section('decide')]))).toEqual([]);
  });
});
