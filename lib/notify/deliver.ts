import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { unique } from '../collections.ts';
import { type Audience, audiencesOf } from '../config/notify.ts';
import type { RunContext } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import type { Delivery, Report } from '../findings/schema.ts';
import type { History } from '../history/formats.ts';
import { updateHistory } from '../history/history-file.ts';
import { readableLocation } from '../history/stored-reports.ts';
import type { Store } from '../storage/store.ts';
import { type Channel, channelsOf } from './channels.ts';
import { digestMessage } from './digest.ts';
import { linkTo } from './link.ts';
import { hasNews, type News, newsFor } from './news.ts';
import { type Amendment, amended, recordOf, withListeners, withMiss, withReceipt } from './records.ts';
import { type Knowledge, shareOf } from './share.ts';

/** SNS lists subscribers 30 times a second at most. */
const AUDIENCES_AT_ONCE = 8;

/**
 * Sends each channel what it has not been told, and says how that went. `store` is where `history` is kept, if it is:
 * there, each channel's progress is recorded, so that the next run sends what this one could not.
 */
export async function deliver(
  context: RunContext,
  report: Report,
  history: History,
  store?: Store,
): Promise<Pick<Report, 'warnings' | 'deliveries'>> {
  const link = await linkTo(readableLocation(report));
  const round = new Round(context, { report, history }, { link, hasHistory: store !== undefined });
  const limit = pLimit(AUDIENCES_AT_ONCE);
  const deliveries = (
    await Promise.all(audiencesOf(context.config).map((each) => limit(() => round.tell(each))))
  ).flat();
  const { warnings, amendments } = round;
  try {
    if (store && amendments.size > 0) await updateHistory(store, (now) => amended(now, amendments));
  } catch (error) {
    warnings.push(`${describeError(error)} The next digest may repeat this one's news.`);
  }
  return {
    deliveries,
    warnings: unique(warnings)
      .sort()
      .map((message) => ({ message })),
  };
}

/** The deliveries of one run. */
class Round {
  readonly warnings: string[] = [];
  /** By the name of each channel's record. */
  readonly amendments = new Map<string, Amendment>();
  readonly #context: RunContext;
  readonly #whole: Knowledge;
  readonly #storage: { link?: string; hasHistory: boolean };

  constructor(context: RunContext, whole: Knowledge, storage: { link?: string; hasHistory: boolean }) {
    this.#context = context;
    this.#whole = whole;
    this.#storage = storage;
  }

  async tell(audience: Audience): Promise<Delivery[]> {
    const { config } = this.#context;
    const { team } = audience;
    const owner = config.teams.find(({ name }) => name === team);
    const share = shareOf(config, owner, this.#whole);
    const deliveries = await Promise.all(
      channelsOf(audience, this.#context).map(async (channel) => ({
        channel: channel.name,
        ...(team && { team }),
        ...(await this.#tellChannel(channel, audience, share)),
      })),
    );
    if (deliveries.length > 0 && deliveries.every(({ status }) => status === 'no-subscribers')) {
      const whose = team ? `"notify" of team ${team}` : 'the top-level "notify"';
      this.warnings.push(`Nobody hears news or alarms through ${whose}. Add a channel, or confirm its subscription.`);
    }
    return deliveries;
  }

  async #tellChannel(
    channel: Channel,
    { team, settings: { when = 'news', severity = 'low' } }: Audience,
    { report, history }: Knowledge,
  ): Promise<Pick<Delivery, 'status' | 'message'>> {
    const name = team ? `${channel.name} of ${team}` : channel.name;
    const stored = recordOf(history, name);
    if (stored.received.includes(report.run.id)) return { status: 'sent' };
    const isDue = (news: News): boolean => hasNews(news) || when === 'always';
    try {
      const { ids, caveat } = await channel.listeners();
      const record = withListeners(stored, ids);
      const news = newsFor(record, history, report, severity);
      if (caveat && isDue(news)) this.warnings.push(caveat);
      if (ids?.length === 0 || !isDue(news)) {
        if (!isDeepStrictEqual(record, stored)) this.amendments.set(name, (now) => withListeners(now, ids));
        return { status: ids?.length === 0 ? 'no-subscribers' : 'no-news' };
      }
      const namesOwners = !team && this.#context.config.teams.length > 0;
      await channel.send(digestMessage({ report, news, team, namesOwners, ...this.#storage }));
      this.amendments.set(name, (now) => withReceipt(withListeners(now, ids), report, this.#whole.history, news));
      return { status: 'sent' };
    } catch (error) {
      const message = describeError(error);
      this.warnings.push(this.#storage.hasHistory ? `${message} Its news will go out with the next run.` : message);
      if (isDue(newsFor(stored, history, report, severity))) this.amendments.set(name, (now) => withMiss(now, report));
      return { status: 'failed', message };
    }
  }
}
