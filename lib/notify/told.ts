import { groupBy } from '../collections.ts';
import type { Delivery } from '../findings/schema.ts';

const OTHERS = { 'no-news': 'No news for', 'no-subscribers': 'Nobody is subscribed to', failed: 'Could not tell' };

/** "Told slack. No news for slack of team payments." */
export function whoWasTold(deliveries: readonly Delivery[]): string {
  const byStatus = groupBy(deliveries, ({ status }) => status);
  const names = (status: string): string | undefined =>
    byStatus
      .get(status as Delivery['status'])
      ?.map(nameOf)
      .join(', ');
  const others = Object.entries(OTHERS).flatMap(([status, words]) =>
    names(status) ? `${words} ${names(status)}.` : [],
  );
  return [`Told ${names('sent') ?? 'nobody'}.`, ...others].join(' ');
}

function nameOf({ channel, team }: Delivery): string {
  return channel.replace(/^arn:.*:/, 'topic ') + (team ? ` of team ${team}` : '');
}
