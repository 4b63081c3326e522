import type { RunContext } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import type { Problem, Report } from '../findings/schema.ts';
import { latestRunNumber } from '../history/advance.ts';
import type { ChannelRecord, History } from '../history/formats.ts';
import { updateHistory } from '../history/history-file.ts';
import { readableLocation } from '../history/stored-reports.ts';
import type { Store } from '../storage/store.ts';
import { type Channel, channelsOf } from './channels.ts';
import { hasNews, newsFor } from './news.ts';

const RUNS_KEPT = 20;

interface Delivery {
  channel: string;
  failure?: string;
}

/**
 * Sends each channel what it has not been told, and returns a warning for each that failed. `store` is where `history`
 * is kept, if it is: there, each channel's progress is recorded, so that the next run sends what this one could not.
 */
export async function deliver(
  context: RunContext,
  report: Report,
  history: History,
  store?: Store,
): Promise<Problem[]> {
  const { when = 'news', severity = 'low' } = context.config.notify ?? {};
  const targets = new Set(context.config.targets.map(({ name }) => name));
  const findings = history.findings.filter(({ target }) => targets.has(target));
  const send = async (channel: Channel): Promise<Delivery[]> => {
    const record = recordOf(history, channel.name);
    const news = newsFor(record, { ...history, findings }, report, severity);
    if (record.received.includes(report.run.id) || !(hasNews(news) || when === 'always')) return [];
    try {
      await channel.send({ report, news, hasHistory: store !== undefined, location: readableLocation(report) });
      return [{ channel: channel.name }];
    } catch (error) {
      return [{ channel: channel.name, failure: describeError(error) }];
    }
  };
  const deliveries = (await Promise.all(channelsOf(context).map(send))).flat();
  const outlook = store ? ' Its news will go out with the next run.' : '';
  const warnings = deliveries.flatMap(({ failure }) => (failure ? { message: failure + outlook } : []));
  try {
    const told = latestRunNumber(history);
    if (store && deliveries.length > 0)
      await updateHistory(store, (now) => withDeliveries(now, deliveries, report, told));
  } catch (error) {
    warnings.push({ message: `${describeError(error)} The next digest may repeat this one's news.` });
  }
  return warnings;
}

function recordOf({ channels }: History, name: string): ChannelRecord {
  return channels.find((channel) => channel.name === name) ?? { name, toldUpTo: 0, received: [], missed: [] };
}

function withDeliveries(history: History, deliveries: readonly Delivery[], report: Report, told: number): History {
  const { id, startedAt } = report.run;
  const records = deliveries.map(({ channel, failure }): ChannelRecord => {
    const record = recordOf(history, channel);
    if (!failure) {
      const received = [...record.received, id].slice(-RUNS_KEPT);
      return { name: channel, toldUpTo: Math.max(told, record.toldUpTo), received, missed: [] };
    }
    const miss = { run: id, at: startedAt, problems: report.problems.length, report: readableLocation(report) };
    return { ...record, missed: [...record.missed.filter(({ run }) => run !== id), miss].slice(-RUNS_KEPT) };
  });
  const others = history.channels.filter(({ name }) => !deliveries.some(({ channel }) => channel === name));
  return { ...history, channels: [...others, ...records] };
}
