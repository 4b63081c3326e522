import { append } from '../collections.ts';
import { dayOf } from '../dates.ts';
import type { Finding, Report } from '../findings/schema.ts';
import { waiversSelecting } from './match.ts';
import { SELECTORS, type Waiver } from './schema.ts';

const EXPIRY_WARNING_DAYS = 14;

type Notice = Report['waivers'][number];

/** `sawAll` says whether the run saw all that there is to find on a target or, given none, on every target. */
export function waiverNotices(
  waivers: readonly Waiver[],
  findings: readonly Finding[],
  now: Date,
  sawAll: (target?: string) => boolean,
  linesInUse: ReadonlySet<number> = new Set(),
): Notice[] {
  const used = new Map<Waiver, string[]>();
  for (const finding of findings) {
    for (const waiver of waiversSelecting(finding, waivers)) append(used, waiver, finding.id);
  }
  const today = dayOf(now);
  const soon = dayOf(now, EXPIRY_WARNING_DAYS);
  const statusOf = (waiver: Waiver): Notice['status'] | undefined => {
    if (waiver.expires < today) return 'expired';
    if (!used.has(waiver) && !linesInUse.has(waiver.line) && sawAll(waiver.target)) return 'unused';
    return waiver.expires <= soon ? 'expiring' : undefined;
  };
  return waivers.flatMap((waiver) => {
    const status = statusOf(waiver);
    const { line, reason, expires } = waiver;
    return status
      ? [{ status, line, selects: describeSelection(waiver), findings: used.get(waiver), reason, expires }]
      : [];
  });
}

function describeSelection(waiver: Waiver): string {
  return [...SELECTORS, 'digest' as const].flatMap((key) => (waiver[key] ? `${key} ${waiver[key]}` : [])).join(', ');
}
