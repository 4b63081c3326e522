import type { Problem, Report } from '../findings/schema.ts';
import { compareSeverity, isAtLeast, type Severity, worstOf } from '../findings/severity.ts';
import type { ChannelRecord, Entry, History } from '../history/formats.ts';
import { isStructural } from '../report/causes.ts';

/** What one channel has not been told. Each list of findings is worst first. */
export interface News {
  new: Entry[];
  /** Their digest changed, or their severity rose. */
  altered: Entry[];
  /** Their waiver expired or was taken away. */
  unwaived: Entry[];
  /** Older than its last digest, yet unheard of: someone has subscribed since, or they have become this team's. */
  open: Entry[];
  resolved: Entry[];
  /** This run's. They are news for as long as they last, because silence reads as all clear. */
  problems: Problem[];
  expiring: { day: string; waivers: number }[];
  /** Earlier digests that did not arrive. Their findings are in the lists above. */
  missed: ChannelRecord['missed'];
}

/** News is measured from what the channel last received, so neither a gate nor a failed delivery can swallow any. */
export function newsFor(channel: ChannelRecord, history: History, report: Report, threshold: Severity): News {
  const isUntold = (runNumber = 0): boolean => runNumber > channel.toldUpTo;
  const matters = ({ waived, severity, alteredIn, alteredFrom }: Entry): boolean =>
    !waived && isAtLeast(worstOf([severity, isUntold(alteredIn) ? alteredFrom : undefined]), threshold);
  // A message names only its first findings, and a hundred hand-made rules must not push a structural gap out of it.
  const gaps = new Set(report.findings.filter(isStructural).map(({ id }) => id));
  const open = history.findings
    .filter(matters)
    .sort((a, b) => worstFirst(a, b) || Number(gaps.has(b.id)) - Number(gaps.has(a.id)));
  const known = open.filter(({ newIn }) => !isUntold(newIn));
  const isAltered = ({ alteredIn, raisedIn, unwaivedIn }: Entry): boolean =>
    isUntold(alteredIn) || (isUntold(raisedIn) && !isUntold(unwaivedIn));
  const expiringOn = (day: string): number =>
    report.waivers.filter(({ status, expires }) => status === 'expiring' && expires === day).length;
  const heardOf = channel.heardOf && new Set(channel.heardOf);
  const isUnheardOf = ({ id }: Entry): boolean => heardOf?.has(id) === false;
  return {
    new: open.filter(({ newIn }) => isUntold(newIn)),
    altered: known.filter(isAltered),
    unwaived: known.filter(({ alteredIn, unwaivedIn }) => !isUntold(alteredIn) && isUntold(unwaivedIn)),
    open: known.filter((entry) => isUnheardOf(entry) && !isAltered(entry) && !isUntold(entry.unwaivedIn)),
    resolved: history.resolved.filter((entry) => isUntold(entry.resolvedIn) && matters(entry)).sort(worstFirst),
    problems: report.problems,
    expiring: history.expiries
      .filter(({ noticedIn }) => isUntold(noticedIn))
      .map(({ day }) => ({ day, waivers: expiringOn(day) }))
      .filter(({ waivers }) => waivers > 0),
    missed: channel.missed.filter(({ run }) => run !== report.run.id),
  };
}

export function hasNews(news: News): boolean {
  return Object.values(news).some((list) => list.length > 0);
}

function worstFirst(a: Entry, b: Entry): number {
  return compareSeverity(a.severity, b.severity);
}
