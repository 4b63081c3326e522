import { readSecret } from '../aws/secrets.ts';
import { unique } from '../collections.ts';
import type { Audience, SecretSource } from '../config/notify.ts';
import { urlFault } from '../config/values.ts';
import type { World } from '../contract/run.ts';
import { DriftwallError, describeError } from '../errors.ts';
import { digestOf } from '../findings/identity.ts';
import type { Listeners, Message } from './message.ts';
import { type Post, post } from './post.ts';
import { slackMessage } from './slack.ts';
import { publish, subscribersOf } from './sns.ts';
import { teamsMessage } from './teams.ts';
import { signatureHeaders, webhookMessage } from './webhook.ts';

export interface Channel {
  /** `slack`, `teams`, `webhook` or a topic's ARN. */
  name: string;
  listeners(): Promise<Listeners>;
  send(message: Message): Promise<void>;
}

type Compose = (message: Message) => Promise<Pick<Post, 'body' | 'headers'>>;

export function channelsOf({ team, settings }: Audience, world: World): Channel[] {
  const { sns = [], slack, teams, webhook } = settings;
  const posting = (name: string, source: SecretSource, compose: Compose): Channel => {
    const setting = `notify.${name}${team ? ` of team ${team}` : ''}`;
    const fail = (error: unknown): never => {
      throw new DriftwallError(`Could not send to ${setting}: ${describeError(error)}`);
    };
    let reading: Promise<string> | undefined;
    const url = (): Promise<string> => {
      reading ??= readUrl(source, world);
      return reading;
    };
    const send = async (message: Message): Promise<void> =>
      post(world, { url: await url(), name: setting, ...(await compose(message)) });
    return {
      name,
      // Another URL is another room, whose people have heard nothing yet.
      listeners: () => url().then((value) => ({ ids: [digestOf(value)] }), fail),
      send: (message) => send(message).catch(fail),
    };
  };
  return [
    ...unique(sns).map(
      (topic): Channel => ({
        name: topic,
        listeners: () => subscribersOf(topic),
        send: (message) => publish(topic, message),
      }),
    ),
    slack && posting('slack', slack, async (message) => ({ body: slackMessage(message) })),
    teams && posting('teams', teams, async (message) => ({ body: teamsMessage(message) })),
    webhook &&
      posting('webhook', webhook.url, async (message) => {
        const [body, key] = [webhookMessage(message), await readSource(webhook.signingKey, world)];
        return { body, headers: signatureHeaders(message.id, body, key, world.now()) };
      }),
  ].filter((channel) => channel !== undefined);
}

async function readUrl(source: SecretSource, world: World): Promise<string> {
  const url = await readSource(source, world);
  if (!urlFault(url)) return url;
  throw new DriftwallError(
    `${describeSource(source)} must hold only an https:// URL, without a user name or password.`,
  );
}

async function readSource(source: SecretSource, { environment }: World): Promise<string> {
  const value = (source.secret ? await readSecret(source.secret) : environment[source.env ?? ''])?.trim();
  if (value) return value;
  throw new DriftwallError(`${describeSource(source)} is not set. Set it, or change "notify".`);
}

function describeSource({ env, secret }: SecretSource): string {
  return secret ? `the secret ${secret}` : `the environment variable ${env}`;
}
