import { createHmac } from 'node:crypto';
import { compareSeverity } from '../findings/severity.ts';
import type { Entry } from '../history/formats.ts';
import type { Message } from './message.ts';
import type { News } from './news.ts';

const PAYLOAD_VERSION = 1;
const MOST_ITEMS = 100;

export function webhookMessage({ headline, link, data }: Message): string {
  return JSON.stringify({ formatVersion: PAYLOAD_VERSION, headline, link, ...data() });
}

/** Every message has all of these lists, so a receiver needs no case of its own for an alarm. */
export function webhookData(news: Partial<News>): object {
  const { problems = [], altered = [], unwaived = [], resolved = [], expiring = [], missed = [] } = news;
  // What was already open is new to this receiver.
  const fresh = [...(news.new ?? []), ...(news.open ?? [])].sort((a, b) => compareSeverity(a.severity, b.severity));
  const lists = {
    new: fresh.map(findingData),
    problems,
    altered: altered.map(findingData),
    unwaived: unwaived.map(findingData),
    resolved: resolved.map(findingData),
    expiring,
    missed,
  };
  const each = (value: (list: readonly object[]) => unknown): object =>
    Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, value(list)]));
  return { counts: each(({ length }) => length), ...each((list) => list.slice(0, MOST_ITEMS)) };
}

function findingData({ id, kind, severity, target, title, state, teams, flow, firstSeen }: Entry): object {
  return { id, kind, severity, target, title, state, teams, flow, firstSeen };
}

/** As the Standard Webhooks specification has it, so that its libraries can verify the request. */
export function signatureHeaders(id: string, body: string, signingKey: string, now: Date): Record<string, string> {
  const timestamp = String(Math.floor(now.getTime() / 1000));
  const key = signingKey.startsWith('whsec_') ? Buffer.from(signingKey.replace('whsec_', ''), 'base64') : signingKey;
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}
