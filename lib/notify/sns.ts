import { awsFailure, clientSettings, regionOfArn } from '../aws/clients.ts';
import { type Digest, fitted, headlineOf, linkTo, type Wording } from './digest.ts';

const LONGEST_SUBJECT = 99;
const MOST_BYTES = 250_000;

export async function publish(topic: string, digest: Digest): Promise<void> {
  const link = linkTo(digest);
  const compose = ({ headline, sections, closing }: Wording): string =>
    [
      [headline],
      ...sections.map(({ title, lines }) => [title, ...lines.map((line) => `- ${line}`)]),
      link ? [...closing, link] : closing,
    ]
      .map((paragraph) => paragraph.join('\n'))
      .join('\n\n');
  const Message = fitted(digest, compose, (text) => Buffer.byteLength(text) <= MOST_BYTES);

  const { PublishCommand, SNSClient } = await import('@aws-sdk/client-sns');
  const client = new SNSClient(await clientSettings({ region: regionOfArn(topic) }));
  try {
    await client.send(
      new PublishCommand({ TopicArn: topic, Subject: headlineOf(digest).slice(0, LONGEST_SUBJECT), Message }),
    );
  } catch (error) {
    throw awsFailure(error, `publish the digest to ${topic}`, 'sns:Publish');
  } finally {
    client.destroy();
  }
}
