import { onTestFinished, vi } from 'vitest';
import { project } from '../history/runs.ts';
import { serving } from '../support/check.ts';
import { subscriptionsReply } from '../support/sns.ts';

export const SECRET = 'marker-7f3a';
export const ALL = {
  sns: 'arn:aws:sns:eu-west-2:123456789012:drift',
  slack: { env: 'SLACK' },
  teams: { env: 'TEAMS' },
  webhook: { url: { env: 'WEBHOOK' }, signingKey: { env: 'KEY' } },
};
const PUBLISHED = '<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>';

export const ids = (list) => list.map(({ id }) => id);

/**
 * One loopback server plays every service, each under the path that its variable is named for. `replies` holds what
 * each answers next, before it accepts again. `topic.subscriptions` is undefined where listing them is denied.
 */
export async function notifying(notify, { environment, ...options } = {}) {
  const replies = { sns: [], slack: [], teams: [], webhook: [], shop: [], payments: [] };
  const topic = { subscriptions: [`${ALL.sns}:first`] };
  const isListing = ({ body }) => body.includes('Action=ListSubscriptionsByTopic');
  const channelOf = ({ url }) => url.pathname.split('/')[1] || 'sns';
  const { url, requests } = await serving((request) =>
    isListing(request)
      ? subscriptionsReply(topic.subscriptions, request.body)
      : (replies[channelOf(request)]?.shift() ?? { body: PUBLISHED }),
  );
  vi.stubEnv('AWS_ENDPOINT_URL', url);
  onTestFinished(() => vi.unstubAllEnvs());
  const urls = Object.fromEntries(Object.keys(replies).map((name) => [name.toUpperCase(), `${url}/${name}/${SECRET}`]));
  const variables = { ...urls, KEY: SECRET, ...environment };
  const made = await project({ ...options, config: { notify, ...options.config }, environment: variables });
  const sent = () => requests.filter((request) => !isListing(request));
  const received = (channel) => sent().filter((request) => channelOf(request) === channel);
  return {
    ...made,
    variables,
    replies,
    topic,
    sent,
    received,
    payloads: (channel = 'webhook') => received(channel).map(({ body }) => JSON.parse(body)),
    emails: () => received('sns').map(({ body }) => new URLSearchParams(body).get('Message')),
  };
}
