import type { Finding } from '../findings/schema.ts';
import { byWeight, type Cause, causesOf, isNews, isPressing, isStructural } from './causes.ts';

/** Up to this many findings are each given in full. */
const MOST_IN_FULL = 10;
/** The lines that folded entries share, and those that each takes beside its examples. */
const FOLDED_LINES = 46;
const LINES_OF_AN_ENTRY = 5;
const MOST_EXAMPLES = 15;
const FEWEST_CRITICAL_EXAMPLES = 10;
const MOST_FOLDED_ENTRIES = 8;

/** A whole cause, with some of its findings named. `unnamed` leaves out those that are given in full. */
export interface Fold {
  cause: Cause;
  examples: Finding[];
  unnamed: number;
}

export type Entry = { finding: Finding; cause?: never } | (Fold & { finding?: never });

/** What a report that is read from the top shows of the unwaived findings, and in which order. */
export interface Outline {
  /** Empty when there is too little to sum up. */
  causes: Cause[];
  entries: Entry[];
  /** The `info` findings, unless they are so many that only their causes are shown. */
  remarks: Finding[];
  isFolded: boolean;
  /** As on a first run. Saying so of each cause would tell the reader nothing. */
  isAllNews: boolean;
}

export function outlineOf(findings: readonly Finding[], all = false): Outline {
  const open = findings.filter(({ waived }) => !waived);
  const pressing = open.filter(isPressing);
  const remarks = open.filter(({ severity }) => severity === 'info');
  const causes = causesOf(open);
  const [foldsPressing, foldsRemarks] = [pressing, remarks].map(({ length }) => !all && length > MOST_IN_FULL);
  const gap = pressing.find(isStructural);
  // Only the worst gap stands above a critical finding, so that many gaps do not push it off the screen.
  const rankOf = ({ finding, cause }: Entry): number => {
    const first = finding ?? cause.findings[0];
    if (finding && finding === gap) return 0;
    return first.severity === 'critical' ? 1 : isStructural(first) ? 2 : 3;
  };
  const entries = foldsPressing ? foldedEntries(pressing, causes, gap) : pressing.map((finding) => ({ finding }));
  return {
    causes: open.length > 1 ? causes : [],
    entries: entries.sort((a, b) => rankOf(a) - rankOf(b)),
    remarks: foldsRemarks ? [] : remarks,
    isFolded: !!(foldsPressing || foldsRemarks),
    isAllNews: open.every(isNews),
  };
}

/** The worst gap and the weightiest other finding stay in full, and so does a second critical one. */
function foldedEntries(pressing: readonly Finding[], causes: readonly Cause[], gap: Finding | undefined): Entry[] {
  const [first, second] = pressing.filter((finding) => finding !== gap).sort(byWeight);
  const inFull = [gap, first, second?.severity === 'critical' ? second : undefined].filter((one) => one !== undefined);
  const folded = causes
    .filter(({ severity, findings }) => severity !== 'info' && findings.some((one) => !inFull.includes(one)))
    .filter(({ severity }, index) => index < MOST_FOLDED_ENTRIES || severity === 'critical');
  const share = Math.floor(FOLDED_LINES / folded.length) - LINES_OF_AN_ENTRY;
  return [
    ...inFull.map((finding) => ({ finding })),
    ...folded.map((cause) => {
      const most = Math.max(
        cause.severity === 'critical' ? FEWEST_CRITICAL_EXAMPLES : 1,
        Math.min(share, MOST_EXAMPLES),
      );
      const others = cause.findings.filter((one) => !inFull.includes(one));
      return { cause, examples: others.slice(0, most), unnamed: Math.max(others.length - most, 0) };
    }),
  ];
}
