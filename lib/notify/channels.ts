import { readSecret } from '../aws/secrets.ts';
import { unique } from '../collections.ts';
import type { SecretSource } from '../config/notify.ts';
import { urlFault } from '../config/values.ts';
import type { RunContext } from '../contract/run.ts';
import { DriftwallError, describeError } from '../errors.ts';
import type { Digest } from './digest.ts';
import { post } from './post.ts';
import { slackMessage } from './slack.ts';
import { publish } from './sns.ts';
import { teamsMessage } from './teams.ts';
import { signatureHeaders, webhookMessage } from './webhook.ts';

export interface Channel {
  /** The history knows it by this name, so it holds no secret. */
  name: string;
  send(digest: Digest): Promise<void>;
}

export function channelsOf(context: RunContext): Channel[] {
  const { sns = [], slack, teams, webhook } = context.config.notify ?? {};
  const posting = (
    name: string,
    source: SecretSource,
    send: (url: string, digest: Digest) => Promise<void>,
  ): Channel => ({
    name,
    async send(digest) {
      try {
        await send(await readUrl(source, context), digest);
      } catch (error) {
        throw new DriftwallError(`Could not send the digest to notify.${name}: ${describeError(error)}`);
      }
    },
  });
  return [
    ...unique(sns).map((topic): Channel => ({ name: topic, send: (digest) => publish(topic, digest) })),
    slack &&
      posting('slack', slack, (url, digest) =>
        post(context, { url, name: 'notify.slack', body: slackMessage(digest) }),
      ),
    teams &&
      posting('teams', teams, (url, digest) =>
        post(context, { url, name: 'notify.teams', body: teamsMessage(digest) }),
      ),
    webhook &&
      posting('webhook', webhook.url, async (url, digest) => {
        const body = webhookMessage(digest);
        const key = await readSource(webhook.signingKey, context);
        await post(context, {
          url,
          name: 'notify.webhook',
          body,
          headers: signatureHeaders(digest.report.run.id, body, key, context.now()),
        });
      }),
  ].filter((channel) => channel !== undefined);
}

async function readUrl(source: SecretSource, context: RunContext): Promise<string> {
  const url = await readSource(source, context);
  if (!urlFault(url)) return url;
  throw new DriftwallError(
    `${describeSource(source)} must hold only an https:// URL, without a user name or password.`,
  );
}

async function readSource(source: SecretSource, { environment }: RunContext): Promise<string> {
  const value = (source.secret ? await readSecret(source.secret) : environment[source.env ?? ''])?.trim();
  if (value) return value;
  throw new DriftwallError(`${describeSource(source)} is not set. Set it, or change "notify".`);
}

function describeSource({ env, secret }: SecretSource): string {
  return secret ? `the secret ${secret}` : `the environment variable ${env}`;
}
