import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { whoWasTold } from '../../lib/notify/told.ts';
import { finding, result } from '../history/runs.ts';
import { ALL, ids, notifying } from './support.ts';

const [a, b] = [finding('aa'), finding('bb')];
const subscriber = (name) => `${ALL.sns}:${name}`;
const headlines = (emails) => emails.map((email) => email.split('\n')[0]);

/** Leaves each channel's record as it was stored before listeners were tracked. */
async function forgetListeners({ read, folder }) {
  const history = JSON.parse(await read('reports/history.json'));
  history.channels = history.channels.map(({ listeners, heardOf, ...record }) => record);
  await writeFile(join(folder, 'reports/history.json'), JSON.stringify(history));
}

describe('whoever joins later', () => {
  test('hears of what is open once they confirm, and until then the report says that nobody hears', async () => {
    const { run, topic, emails } = await notifying({ sns: ALL.sns });
    topic.subscriptions = ['PendingConfirmation', 'Deleted'];
    const first = await run([result('east', [a])]);
    expect(first.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining('Nobody hears news or alarms'),
      expect.stringContaining('has 1 unconfirmed subscription'),
    ]);
    expect(whoWasTold(first.deliveries)).toBe('Told nobody. Nobody is subscribed to topic drift.');

    topic.subscriptions = [subscriber('late')];
    expect(whoWasTold((await run([result('east', [a])])).deliveries)).toBe('Told topic drift.');
    expect(whoWasTold((await run([result('east', [a])])).deliveries)).toBe('Told nobody. No news for topic drift.');
    expect(headlines(emails())).toEqual(['driftwall: 1 new; worst is high']);
  });

  test('hears once of what the others already know, apart from what is new', async () => {
    const { run, topic, emails, replies } = await notifying({ sns: ALL.sns });
    await run([result('east', [a])]);
    topic.subscriptions.push(subscriber('second'));
    replies.sns.push({ status: 400, body: '<ErrorResponse><Error><Code>KMSDisabled</Code></Error></ErrorResponse>' });
    for (const _ of ['refused', 'sent', 'quiet']) await run([result('east', [a, b])]);
    topic.subscriptions.shift();
    await run([result('east', [a, b])]);
    expect(emails()).toHaveLength(3);
    expect(emails()[2]).toContain(
      'New (1)\n- [high] east: Rule bb changed\n\nAlready open (1)\n- [high] east: Rule aa',
    );
  });

  test('hears of what is open behind a new URL', async () => {
    const { run, variables, payloads } = await notifying({ webhook: ALL.webhook });
    await run([result('east', [a])]);
    variables.WEBHOOK += '-moved';
    for (const _ of [1, 2]) await run([result('east', [a])]);
    expect(payloads().map((payload) => ids(payload.new))).toEqual([['aa'], ['aa']]);
  });
});

test('a lower threshold brings the findings that it had kept back', async () => {
  const { run, config, payloads } = await notifying({ webhook: ALL.webhook, severity: 'high' });
  const findings = [a, { ...b, severity: 'low' }];
  await run([result('east', findings)]);
  config.notify.severity = 'low';
  for (const _ of [1, 2]) await run([result('east', findings)]);
  expect(payloads().map((payload) => ids(payload.new))).toEqual([['aa'], ['bb']]);
});

test('a topic whose subscribers may not be listed still gets its news, once', async () => {
  const { run, topic, emails } = await notifying({ sns: ALL.sns });
  topic.subscriptions = undefined;
  const { warnings } = await run([result('east', [a])]);
  expect(warnings).toEqual([{ message: expect.stringContaining('Allow sns:ListSubscriptionsByTopic') }]);
  await run([result('east', [a])]);
  expect(emails()).toHaveLength(1);
});

describe('a history that names no listeners', () => {
  test('sends nothing again to channels that have some', async () => {
    const stack = await notifying(ALL);
    await stack.run([result('east', [a])]);
    await forgetListeners(stack);
    for (const _ of [1, 2]) await stack.run([result('east', [a])]);
    expect(stack.sent()).toHaveLength(4);
    for (const _ of [1, 2]) await stack.run([result('east', [a, b])]);
    expect(stack.payloads().map((payload) => ids(payload.new))).toEqual([['aa'], ['bb']]);
  });

  test('does not count a topic that is still empty as told', async () => {
    const stack = await notifying({ sns: ALL.sns });
    await stack.run([result('east', [a])]);
    await forgetListeners(stack);
    for (const subscriptions of [[], [subscriber('late')]]) {
      stack.topic.subscriptions = subscriptions;
      await stack.run([result('east', [a])]);
    }
    expect(headlines(stack.emails())[1]).toBe('driftwall: 1 already open; worst is high');
  });
});
