import { describe, expect, it } from 'vitest';
import { teamTopicName } from '../../lib/lambda/layout.ts';
import { serving } from '../support/check.ts';
import { deployed } from './support.ts';

/** As CloudWatch sends it. */
const alarm = (id) => ({
  source: 'aws.cloudwatch',
  time: '2027-01-04T04:00:00.000+0000',
  alarmData: {
    alarmName: `driftwall-Driftwall${id}1A2B3C4D-x7Yz`,
    state: { value: 'ALARM' },
    configuration: { description: 'Look at the last execution.' },
  },
});

/** A stack with Slack and a webhook, and a team that takes email. */
async function withChannels(webhookStatus) {
  const [slack, webhook] = [await serving(() => ({})), await serving(() => ({ status: webhookStatus }))];
  const aws = await deployed({
    config: {
      notify: { slack: { secret: 'slack' }, webhook: { url: { secret: 'hook' }, signingKey: { secret: 'key' } } },
      teams: [{ name: 'east side', states: 's3://states/east/**', notify: { email: 'east@example.com' } }],
    },
  });
  Object.assign(aws.secrets, { slack: slack.url, hook: `${webhook.url}/MARKER`, key: 'key' });
  const bodies = ({ requests }) => requests.map(({ body }) => JSON.parse(body));
  return { aws, toSlack: () => bodies(slack), toWebhook: () => bodies(webhook) };
}

describe('an alarm', () => {
  it.each([
    ['RunFailed', 'driftwall: a run failed, so nothing was checked'],
    ['RunOverdue', 'driftwall: a run is overdue'],
  ])("%s reaches every channel but the stack's topic, which has it already", async (id, headline) => {
    const { aws, toSlack, toWebhook } = await withChannels(204);
    await aws.call('alarm', alarm(id));
    expect(toSlack()).toMatchObject([{ text: headline }]);
    expect(toWebhook()).toMatchObject([
      {
        headline,
        status: 'incomplete',
        alarm: { name: id },
        new: [],
        problems: [{ message: 'Look at the last execution.' }],
      },
    ]);
    expect(aws.topicsTold).toEqual([teamTopicName('driftwall', 'east side')]);
  });

  it('is tried again only when no channel got it', async () => {
    const { aws } = await withChannels(410);
    aws.secrets.slack = '';
    await expect(aws.call('alarm', alarm('DeliveryFailed'))).rejects.toThrow('No channel could be told');
  });
});

it('a webhook that is gone for good is logged and counted each night, and its alarm reaches the others', async () => {
  const { aws, toSlack } = await withChannels(410);
  for (const id of ['monday', 'tuesday']) await aws.run(id);
  expect(aws.logs.filter(({ message }) => message === 'Delivery failed')).toMatchObject(
    ['monday', 'tuesday'].map((runId) => ({
      runId,
      level: 'ERROR',
      channel: 'webhook',
      error: expect.stringContaining('410'),
    })),
  );
  expect(aws.logs.filter(({ FailedDeliveries }) => FailedDeliveries)).toMatchObject([
    { Stack: 'driftwall', FailedDeliveries: 1, _aws: { CloudWatchMetrics: [{ Dimensions: [['Stack']] }] } },
    { Stack: 'driftwall', FailedDeliveries: 1 },
  ]);

  aws.topicsTold.length = 0;
  expect(await aws.call('alarm', alarm('DeliveryFailed'))).toEqual({ told: 1 });
  expect([toSlack().at(-1).text, aws.topicsTold]).toEqual(['driftwall: a digest could not be delivered', []]);
  expect(JSON.stringify(aws.logs) + aws.storedText()).not.toContain('MARKER');
});

it('a scan that cannot connect says where the scanner runs', async () => {
  const gone = await serving(() => ({}));
  const east = {
    name: 'east',
    kind: 'nsx-v',
    url: gone.url,
    credentials: { secret: 'nsx' },
    states: 's3://states/east/**',
  };
  const aws = await deployed({ config: { targets: [east] } });
  await gone.close();
  const { problems } = await aws.run('night');
  expect(problems).toMatchObject([{ message: expect.stringMatching(/ECONNREFUSED.*port.*outside any VPC/) }]);
});
