import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { HttpReply } from './types.ts';

/** Waits, but no longer than until `signal` aborts. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => undefined);
}

/** Gives a function that resolves when a request may start: each start takes one of `perSecond` slots for a second. */
export function rateLimiter(perSecond: number, ended: AbortSignal): () => Promise<void> {
  const slots = pLimit(perSecond);
  return () =>
    new Promise((start) => {
      slots(() => {
        start();
        return pause(1000, ended);
      });
    });
}

/** `Retry-After` is seconds or a date. A date is measured by the server's own clock, which may not agree with ours. */
export function retryAfterMs({ headers }: HttpReply): number {
  const asked = headers['retry-after'] ?? '0';
  const now = Date.parse(headers.date ?? '') || Date.now();
  const wait = Number.isNaN(Number(asked)) ? Date.parse(asked) - now : Number(asked) * 1000;
  return Math.max(wait || 0, 0);
}
