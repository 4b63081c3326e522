import { describe, expect, test } from 'vitest';
import { finding, result } from '../history/runs.ts';
import { ALL, ids, notifying } from './support.ts';

const teams = [
  { name: 'shop', states: 'a.tfstate', notify: { slack: { env: 'SHOP' } } },
  { name: 'payments', states: 'b.tfstate', notify: { webhook: { ...ALL.webhook, url: { env: 'PAYMENTS' } } } },
];
const ofShop = finding('aa', { teams: ['shop'] });
const ofBoth = finding('bb', { teams: ['shop', 'payments'], severity: 'medium' });
const unowned = finding('cc', { severity: 'critical' });

const textOf = ({ blocks }) => blocks.map(({ text }) => text.text).join('\n');

describe("a team's channels", () => {
  test('get only its own news, while the top-level ones get all and say what no team owns', async () => {
    const { run, payloads, emails, received } = await notifying(ALL, { config: { teams } });
    await run([result('east', [ofShop, ofBoth, unowned])]);

    expect(textOf(payloads('shop')[0]).split('\n').slice(0, -1)).toEqual([
      'driftwall for shop: 2 new; worst is high',
      '*New (2)*',
      '• [high] east: Rule aa changed',
      '• [medium] east: Rule bb changed',
      'Run night-1 on 1 target found 1 high, 1 medium.',
    ]);
    expect(payloads('payments')).toMatchObject([{ team: 'payments', counts: { new: 1 }, new: [{ id: 'bb' }] }]);
    expect(received('payments')[0].headers['webhook-id']).not.toBe(received('webhook')[0].headers['webhook-id']);
    expect(emails()[0]).toContain(
      '- [critical] [no team] east: Rule cc changed\n- [high] [shop] east: Rule aa changed\n- [medium] [shop and payments] east',
    );
    expect(emails()[0]).toContain('No team owns 1 finding (1 critical).');

    await run([result('east', [ofBoth])]);
    expect(textOf(payloads('shop')[1])).toContain('driftwall for shop: 1 resolved\n');
    expect(payloads('payments')).toHaveLength(1);
  });

  test('catch up alone after a failure, without any top-level channel', async () => {
    const { run, replies, payloads } = await notifying(undefined, { config: { teams } });
    replies.payments.push({ status: 410 });
    const { deliveries } = await run([result('east', [ofBoth])]);
    expect(deliveries).toEqual([
      { channel: 'slack', team: 'shop', status: 'sent' },
      { channel: 'webhook', team: 'payments', status: 'failed', message: expect.stringContaining('of team payments') },
    ]);
    await run([result('east', [ofBoth])]);
    expect(payloads('payments')[1]).toMatchObject({ new: [{ id: 'bb' }], missed: [{ run: 'night-1' }] });
    expect(payloads('shop')).toHaveLength(1);
  });

  test("hear once of an old finding that has become the team's", async () => {
    const { run, payloads } = await notifying(undefined, { config: { teams } });
    await run([result('east', [ofBoth, unowned])]);
    for (const owners of [['payments'], undefined, ['payments']]) {
      await run([result('east', [ofBoth, { ...unowned, teams: owners }])]);
    }
    expect(payloads('payments').map((payload) => ids(payload.new))).toEqual([['bb'], ['cc']]);
  });

  test.each([
    ['its own state', { target: 'east', state: 'b.tfstate' }, 1],
    ['a glob that holds its state', { target: 'east', state: '*.tfstate' }, 1],
    ['the manager of its state', { target: 'east' }, 1],
    ["another team's state", { target: 'east', state: 'a.tfstate' }, 0],
  ])('when %s cannot be read', async (_, where, count) => {
    const { run, payloads } = await notifying(undefined, { config: { teams } });
    await run([result('east', [], { problems: [{ ...where, message: 'Down.' }] })]);
    expect(payloads('payments').map(({ status }) => status)).toEqual(Array(count).fill('incomplete'));
  });
});
