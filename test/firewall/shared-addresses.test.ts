import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { reach } from '../../lib/firewall/reach.ts';
import { reachText } from '../../lib/firewall/reach-text.ts';
import { parseEnd, parseService } from '../../lib/firewall/selectors.ts';
import { denyByDefault } from '../../lib/policy/builtin/deny-by-default.ts';
import { shadowedRule } from '../../lib/policy/builtin/shadowed-rule.ts';
import { flowCheck, flowPolicySchema } from '../../lib/policy/flows.ts';
import {
  amended,
  brief,
  defaultRule,
  engineFor,
  exclusion,
  group,
  lacking,
  outcomesOf,
  patchBetween,
  rule,
  shop,
  vm,
} from './parts.ts';

const [NAMES, ADDRESSES] = [
  ['web-01', 'web-02'],
  ['10.0.1.11', '10.0.1.12'],
];
const pooled = (...parts) =>
  shop(
    ...NAMES.map((id) => ({ ...vm(id, ...ADDRESSES), addressesShared: true })),
    group('one', ['web-01']),
    group('two', ['web-02']),
    ...parts,
  );
const sshTo = (...targets) => targets.map((to, at) => rule(`ssh-${at}`, at, `allow any ${to} tcp/22`));

function ask(model, question) {
  const [from, to, service] = question.split(' ');
  const selection = { from: parseEnd(from), to: parseEnd(to), service: parseService(service) };
  return { ...reach(engineFor(model), selection), from, to, service };
}

describe('VMs that share their addresses', () => {
  it.each([
    ['partly', 'any vm:web-01 tcp/1-1024', []],
    ['partly', 'vm:web-01 vm:web-02 tcp', []],
    ['partly', 'any 10.0.1.11 tcp', []],
    ['deny', '8.8.8.8 vm:web-01 tcp/22', [exclusion('web-02')]],
    ['allow', '8.8.8.8 vm:web-02 tcp/22', [exclusion('web-02')]],
    ['partly', '8.8.8.8 group:web tcp/22', [exclusion('web-02')]],
    ['may', '8.8.8.8 10.0.1.11 tcp/22', [exclusion('web-02')]],
    ['may', '8.8.8.8 vm:web-01 tcp/22', sshTo('10.0.1.11')],
    ['deny', '8.8.8.8 10.0.1.12 tcp/22', sshTo('10.0.1.11')],
    ['partly', '8.8.8.8 vm:web-01 tcp', sshTo('10.0.1.11')],
    ['allow', '8.8.8.8 vm:web-01 tcp/22', sshTo(...ADDRESSES)],
    ['partly', '8.8.8.8 vm:web-01 tcp/22-23', sshTo(...ADDRESSES)],
    ['allow', '8.8.8.8 10.0.1.11 tcp/22', sshTo('one', 'two')],
  ])('give %s for %s', (verdict, question, parts) => {
    expect(ask(pooled(...parts), question).verdict).toBe(verdict);
  });

  it('are named beside an address that is asked about', () => {
    expect(reachText(ask(pooled(), '8.8.8.8 10.0.1.11 tcp/443'))).toContain('10.0.1.11 (one of web-01 and web-02)');
  });

  it.each([
    [{ to: 'vm:web-02', service: 'tcp/443' }, [], ['allowed 8.8.8.8 > web-02 tcp/443 by https']],
    [{ to: 'vm:web-01' }, [exclusion('web-02')], []],
    [{ to: 'vm:web-01' }, sshTo('10.0.1.11'), ['allowed 8.8.8.8 > web-01 tcp/22 by ssh-0?']],
    [{ to: 'vm:web-01', service: 'tcp', except: { to: 'vm:web-01', service: 'tcp/443' } }, [], []],
    [{ to: 'group:web', except: { to: '10.0.1.11' } }, sshTo('10.0.1.11'), []],
    [{ to: 'group:web', except: { to: 'vm:web-01' } }, sshTo('one'), []],
  ])('break the flow %j only as far as is known', (entry, parts, expected) => {
    const flow = flowPolicySchema.parse({ id: 'it', from: '8.8.8.8', service: 'tcp/22', expect: 'deny', ...entry });
    expect(outcomesOf(flowCheck(flow), pooled(...parts)).map(({ flows }) => brief(flows[0]))).toEqual(expected);
  });

  it.each([
    ['a new member', pooled(), group('web', ['web-01']), 'opened 203.0.113.7 > web-02 tcp/443 by https'],
    [
      'a rule for one address',
      pooled(...sshTo('10.0.1.12')),
      rule('ssh-0', 0, 'allow any any any', { enabled: false }),
      'opened 203.0.113.7 > 10.0.1.12 tcp/22 by ssh-0',
    ],
  ])('give only certain flows for %s', (_, live, was, first) => {
    const { flows } = engineFor(live).effectOf(patchBetween(live, amended(live, was)));
    expect(brief(flows[0])).toBe(first);
    expect(flows.filter(({ certain }) => certain === false)).toEqual([]);
  });

  it('are not opened by a rule for one that is applied to the other', () => {
    const live = pooled(rule('ssh', 1, 'allow any one tcp/22', { appliesTo: { groups: ['two'] } }));
    expect(engineFor(live).effectOf(patchBetween(live, lacking(live, 'ssh'))).flows).toEqual([]);
  });

  it('give way in an example to a VM whose address is known', () => {
    const live = pooled(...sshTo('web,db'));
    expect(engineFor(live).effectOf(patchBetween(live, lacking(live, 'ssh-0'))).flows[0].to.name).toBe('db-01');
  });

  it.each([
    ['one', ['db-01', 'spare', 'web-02']],
    [ADDRESSES.join(' '), ['db-01', 'spare']],
  ])('are not exposed by a default when rules fence %s', (fenced, workloads) => {
    const fences = fenced.split(' ').map((to, at) => rule(`fence-${at}`, 50 + at, `deny any ${to} any`));
    expect(outcomesOf(denyByDefault, pooled(defaultRule('allow'), ...fences))[0].workloads).toEqual(workloads);
  });

  it.each(['one', '10.0.1.11'])('leave a second rule for %s shadowed', (to) => {
    expect(outcomesOf(shadowedRule, pooled(...sshTo(to, to))).map(({ subject }) => subject.key)).toEqual(['ssh-1']);
  });

  it('never get a verdict, or lose a flow, that some way of dealing out the addresses contradicts', () => {
    const side = fc.constantFrom('any', 'web', 'one', 'two', '!one', 'db', ...ADDRESSES, '!10.0.1.11', 'one,10.0.1.11');
    const words = fc.tuple(fc.constantFrom('allow', 'deny'), side, side, fc.constantFrom('tcp/22', 'tcp'));
    const end = fc.constantFrom('any', 'group:web', 'vm:web-01', 'vm:web-02', 'vm:db-01', '10.0.1.11', '10.0.1.0/24');
    const dealt = (model) =>
      [ADDRESSES, ADDRESSES.toReversed()].map((ips) => amended(model, ...NAMES.map((id, at) => vm(id, ips[at]))));
    const verdictIn = (model, question) => {
      try {
        return ask(model, question).verdict;
      } catch (error) {
        expect(error.message).toContain('No such packet');
      }
    };
    const shiftsIn = (model) =>
      engineFor(model)
        .effectOf(patchBetween(model, lacking(model, 'r0')))
        .flows.map(({ effect }) => effect);
    const property = fc.property(fc.array(words, { minLength: 1, maxLength: 4 }), end, end, (rules, from, to) => {
      const model = pooled(...rules.map((one, at) => rule(`r${at}`, (at + 2) % 4, one.join(' '))));
      const question = `${from} ${to} tcp/22-23`;
      const verdict = verdictIn(model, question);
      for (const world of dealt(model)) {
        const truth = verdictIn(world, question);
        if (truth) expect([truth, 'may']).toContain(verdict);
        expect(shiftsIn(model)).toEqual(expect.arrayContaining(shiftsIn(world)));
      }
    });
    fc.assert(property, { numRuns: Number(process.env.PROPERTY_RUNS ?? 100), seed: 4 });
  }, 600_000);
});
