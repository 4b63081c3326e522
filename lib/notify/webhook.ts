import { createHmac } from 'node:crypto';
import type { Entry } from '../history/formats.ts';
import { type Digest, headlineOf, linkTo } from './digest.ts';

const PAYLOAD_VERSION = 1;
const MOST_ITEMS = 100;

export function webhookMessage(digest: Digest): string {
  const { report, news } = digest;
  const findings = (entries: readonly Entry[]): object[] =>
    entries.slice(0, MOST_ITEMS).map(({ id, kind, severity, target, title, state, flow, firstSeen }) => {
      return { id, kind, severity, target, title, state, flow, firstSeen };
    });
  return JSON.stringify({
    formatVersion: PAYLOAD_VERSION,
    headline: headlineOf(digest),
    status: report.status,
    run: report.run,
    link: linkTo(digest),
    counts: Object.fromEntries(Object.entries(news).map(([name, list]) => [name, list.length])),
    new: findings(news.new),
    problems: news.problems.slice(0, MOST_ITEMS),
    altered: findings(news.altered),
    unwaived: findings(news.unwaived),
    resolved: findings(news.resolved),
    expiring: news.expiring.slice(0, MOST_ITEMS),
    missed: news.missed,
  });
}

/** As the Standard Webhooks specification has it, so that its libraries can verify the request. */
export function signatureHeaders(id: string, body: string, signingKey: string, now: Date): Record<string, string> {
  const timestamp = String(Math.floor(now.getTime() / 1000));
  const key = signingKey.startsWith('whsec_') ? Buffer.from(signingKey.replace('whsec_', ''), 'base64') : signingKey;
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}
