import type * as Sns from '@aws-sdk/client-sns';
import { awsFailure, clientSettings, regionOfArn } from '../aws/clients.ts';
import { digestOf } from '../findings/identity.ts';
import { readPages } from '../http/paging.ts';
import { plural } from '../text.ts';
import { fitted, type Listeners, type Message, type Wording } from './message.ts';

const LONGEST_SUBJECT = 99;
const MOST_BYTES = 250_000;

export async function publish(topic: string, message: Message): Promise<void> {
  const { headline, link } = message;
  const compose = ({ sections, closing }: Wording): string =>
    [
      [headline],
      ...sections.map(({ title, lines }) => [title, ...lines.map((line) => `- ${line}`)]),
      link ? [...closing, link] : closing,
    ]
      .map((paragraph) => paragraph.join('\n'))
      .join('\n\n');
  const Message = fitted(message, compose, (text) => Buffer.byteLength(text) <= MOST_BYTES);
  try {
    await withClient(topic, (client, { PublishCommand }) =>
      client.send(new PublishCommand({ TopicArn: topic, Subject: headline.slice(0, LONGEST_SUBJECT), Message })),
    );
  } catch (error) {
    throw awsFailure(error, `publish to ${topic}`, 'sns:Publish');
  }
}

/** SNS accepts a message that reaches nobody, so a publish that succeeds proves nothing. */
export async function subscribersOf(topic: string): Promise<Listeners> {
  try {
    const arns = await withClient(topic, (client, { ListSubscriptionsByTopicCommand }) =>
      readPages<string, string>(
        async (NextToken) => {
          const page = await client.send(new ListSubscriptionsByTopicCommand({ TopicArn: topic, NextToken }));
          const items = page.Subscriptions?.map(({ SubscriptionArn = '' }) => SubscriptionArn) ?? [];
          return { items, next: page.NextToken || undefined };
        },
        () => undefined,
      ),
    );
    // In place of its ARN, a subscription that gets nothing has a word: PendingConfirmation or Deleted.
    const ids = arns.filter((arn) => arn.startsWith('arn:')).map(digestOf);
    const pending = arns.filter((arn) => /^pending/i.test(arn)).length;
    const caveat = `${topic} has ${plural(pending, 'unconfirmed subscription')}. Whoever follows the link in AWS's email hears of all that is open with the next run.`;
    return pending > 0 ? { ids, caveat } : { ids };
  } catch (error) {
    const { message } = awsFailure(error, `see who subscribes to ${topic}`, 'sns:ListSubscriptionsByTopic');
    return { caveat: `${message} Until then, a new subscriber does not hear of what is already open.` };
  }
}

async function withClient<T>(topic: string, work: (client: Sns.SNSClient, sdk: typeof Sns) => Promise<T>): Promise<T> {
  const sdk = await import('@aws-sdk/client-sns');
  const client = new sdk.SNSClient(await clientSettings({ region: regionOfArn(topic) }));
  return work(client, sdk).finally(() => client.destroy());
}
