import { Topic, type TopicProps } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Construct } from 'constructs';
import { unique } from '../collections.ts';
import { audiencesOf, type NotifySettings } from '../config/notify.ts';
import type { Config } from '../config/schema.ts';
import { teamTopicName } from '../lambda/layout.ts';

/** The stack's own topic, and one for each team that takes email. */
export function createTopics(
  scope: Construct,
  { notify, teams, stack }: Config,
): { topic: Topic; teamTopics: Topic[] } {
  const create = (id: string, addresses: string[], props?: TopicProps): Topic => {
    const topic = new Topic(scope, id, { displayName: stack.name, enforceSSL: true, ...props });
    for (const address of unique(addresses)) topic.addSubscription(new EmailSubscription(address));
    return topic;
  };
  const teamTopics = teams.flatMap((team) => {
    const [addresses, topicName] = [team.notify?.email ?? [], teamTopicName(stack.name, team.name)];
    return addresses.length > 0 ? create(topicName, addresses, { topicName }) : [];
  });
  return { topic: create('Topic', notify?.email ?? []), teamTopics };
}

/** Email counts once, however many addresses there are. */
export function countChannels({ email = [], sns = [], slack, teams, webhook }: NotifySettings = {}): number {
  return [email[0], ...unique(sns), slack, teams, webhook].filter(Boolean).length;
}

/** Whether there is a channel that the stack's own topic does not serve. */
export function needsHerald(config: Config): boolean {
  return audiencesOf(config).some(
    ({ team, settings }) => countChannels(team ? settings : { ...settings, email: [] }) > 0,
  );
}
