import { daysAfter } from '../dates.ts';

/**
 * Whether the run that started at `other` began after this one, so that what it saw stands. A time that is still a day
 * away came from a wrong clock, and must not freeze the history until then.
 */
export function isOvertaken(run: { startedAt: string; finishedAt: string }, other: string | undefined): boolean {
  const time = new Date(other ?? 0);
  return time > new Date(run.startedAt) && time < daysAfter(new Date(run.finishedAt), 1);
}
