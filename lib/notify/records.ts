// What the history knows of each channel, and how a run changes it.
import { unique } from '../collections.ts';
import type { Report } from '../findings/schema.ts';
import { latestRunNumber } from '../history/advance.ts';
import type { ChannelRecord, History } from '../history/formats.ts';
import { readableLocation } from '../history/stored-reports.ts';
import type { News } from './news.ts';

const RUNS_KEPT = 20;

/** A change to a channel's record. It is applied to the history as it is when written, which another run may have moved. */
export type Amendment = (record: ChannelRecord) => ChannelRecord;

export function recordOf({ channels }: History, name: string): ChannelRecord {
  const found = channels.find((channel) => channel.name === name);
  return found ?? { name, toldUpTo: 0, listeners: [], heardOf: [], received: [], missed: [] };
}

/**
 * One message reaches all who listen, so a single newcomer makes every open finding unheard of again. A record that
 * names no listeners was stored before they were tracked, and those who are there now are taken to have heard.
 */
export function withListeners(record: ChannelRecord, listeners: string[] | undefined): ChannelRecord {
  if (!listeners) return record;
  const known = new Set(record.listeners ?? listeners);
  return { ...record, listeners, ...(listeners.some((id) => !known.has(id)) && { heardOf: [] }) };
}

export function withReceipt(record: ChannelRecord, { run }: Report, history: History, news: News): ChannelRecord {
  const told = [...news.new, ...news.altered, ...news.unwaived, ...news.open].map(({ id }) => id);
  const stillOpen = new Set(history.findings.map(({ id }) => id));
  return {
    ...record,
    toldUpTo: Math.max(latestRunNumber(history), record.toldUpTo),
    heardOf: unique([...(record.heardOf ?? stillOpen), ...told]).filter((id) => stillOpen.has(id)),
    received: [...record.received, run.id].slice(-RUNS_KEPT),
    missed: [],
  };
}

export function withMiss(record: ChannelRecord, report: Report): ChannelRecord {
  const { id, startedAt } = report.run;
  const miss = { run: id, at: startedAt, problems: report.problems.length, report: readableLocation(report) };
  return { ...record, missed: [...record.missed.filter(({ run }) => run !== id), miss].slice(-RUNS_KEPT) };
}

export function amended(history: History, amendments: ReadonlyMap<string, Amendment>): History {
  const others = history.channels.filter(({ name }) => !amendments.has(name));
  return {
    ...history,
    channels: [...others, ...[...amendments].map(([name, amend]) => amend(recordOf(history, name)))],
  };
}
