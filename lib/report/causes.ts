import { groupBy, unique } from '../collections.ts';
import type { Finding } from '../findings/schema.ts';
import { compareSeverity, type Severity } from '../findings/severity.ts';
import { capitalize, listSome } from '../text.ts';

/** Findings of one kind. */
export interface Cause {
  /** "Firewall rules that are not in Terraform", or the title of a finding that is alone. */
  label: string;
  severity: Severity;
  isStructural: boolean;
  /** The weightiest first. */
  findings: [Finding, ...Finding[]];
}

/** While one of these fails, the rules do not decide what passes, and tidying them changes little. */
const STRUCTURAL_LABELS = new Map([
  ['deny-by-default', 'No deny by default'],
  ['firewall-bypass', 'Workloads that no firewall filters'],
  ['widened-built-in-rule', 'Built-in rules that allow more than they were installed to'],
  ['policy-not-enforced', 'Policies that are not enforced as written'],
]);

const CHECK_LABELS = new Map([
  ...STRUCTURAL_LABELS,
  ['shadowed-rule', 'Rules that earlier rules hide'],
  ['dead-rule', 'Rules that match nothing'],
  ['unused-rule', 'Rules that no traffic has hit'],
  ['ambiguous-order', 'Rules that have no defined order'],
  ['empty-policy', 'Policies that are empty or bound to nothing'],
  ['stray-tag', 'Tags that no state gave, and that put VMs in groups'],
]);

const KIND_LABELS: Record<Finding['kind'], string> = {
  changed: 'changed outside Terraform',
  missing: 'that are in Terraform, but missing',
  unmanaged: 'that are not in Terraform',
  policy: 'against a policy',
};

/** Structural gaps, then the worst. A critical finding never shares a cause with a milder one, nor does an `info` one. */
export function causesOf(findings: readonly Finding[]): Cause[] {
  const kinds = groupBy(findings.toSorted(byWeight), causeKey);
  return ([...kinds.values()] as Cause['findings'][])
    .map((alike) => ({
      label: alike.length > 1 ? labelOf(alike) : alike[0].title,
      severity: alike.map(({ severity }) => severity).reduce((a, b) => (compareSeverity(a, b) <= 0 ? a : b)),
      isStructural: isStructural(alike[0]),
      findings: alike,
    }))
    .sort((a, b) => Number(b.isStructural) - Number(a.isStructural) || compareSeverity(a.severity, b.severity));
}

function causeKey({ check, kind, object, severity }: Finding): string {
  const tier = severity === 'critical' || severity === 'info' ? severity : '';
  return JSON.stringify([tier, check ?? [kind, object?.type]]);
}

export function isStructural({ check = '', severity }: Finding): boolean {
  return STRUCTURAL_LABELS.has(check) && severity !== 'info';
}

/** Whether it needs attention. */
export function isPressing({ waived, severity }: Finding): boolean {
  return !waived && severity !== 'info';
}

export function isNews({ history }: Finding): boolean {
  return history === 'new' || history === 'altered';
}

export function opensTraffic({ flows = [] }: Pick<Finding, 'flows'>): boolean {
  return flows.some(({ effect }) => effect === 'opened');
}

/** Critical findings, then what is new since the last run, then the worst. */
export function byWeight(a: Finding, b: Finding): number {
  return (
    Number(b.severity === 'critical') - Number(a.severity === 'critical') ||
    Number(isNews(b)) - Number(isNews(a)) ||
    compareSeverity(a.severity, b.severity)
  );
}

function labelOf(alike: Cause['findings']): string {
  const [{ check, kind, object }] = alike;
  if (!check) return `${capitalize(nounsOf(object?.type ?? 'object'))} ${KIND_LABELS[kind]}`;
  // A check's own message starts each of its titles.
  const [message, other] = unique(alike.map(({ title }) => /^(.*?): /.exec(title)?.[1]));
  const isShared = message && !other && alike.every(({ title }) => title.startsWith(message));
  return CHECK_LABELS.get(check) ?? (isShared ? `${message} (${check})` : `Findings of the check ${check}`);
}

function nounsOf(type: string): string {
  const noun = type.replaceAll('-', ' ').replace(/\b(?:nat|vm|ip|lb|vpc|bgp|vdc)\b/g, (word) => word.toUpperCase());
  if (/(?:ss|ch|x)$/.test(noun)) return `${noun}es`;
  return noun.endsWith('s') ? noun : `${noun.replace(/(?<=[^aeiou])y$/, 'ie')}s`;
}

/** "12 opened traffic, 3 new or altered". Absent when neither applies. */
export function causeNote({ findings }: Cause, isAllNews: boolean): string | undefined {
  const [opening, fresh] = [findings.filter(opensTraffic).length, isAllNews ? 0 : findings.filter(isNews).length];
  const share = (count: number, what: string): string | false =>
    count > 0 && (findings.length > 1 ? `${count} ${what}` : what);
  return [share(opening, 'opened traffic'), share(fresh, 'new or altered')].filter(Boolean).join(', ') || undefined;
}

/** Each value with how often it occurs, the commonest first. */
export function tally(values: readonly string[]): [value: string, count: number][] {
  return [...groupBy(values, (value) => value)]
    .map(([value, { length }]): [string, number] => [value, length])
    .sort((a, b) => b[1] - a[1]);
}

/** "helpdesk (100), admin (80) and 3 more" */
export function tallyText(values: readonly string[], most = 3): string {
  return listSome(
    tally(values).map(([value, count]) => `${value} (${count})`),
    most,
  );
}

export const NO_TEAM = 'no team';

/** Absent unless a team owns one of them. A finding that two teams own counts for both. */
export function teamsText(findings: readonly Finding[]): string | undefined {
  if (!findings.some(({ teams }) => teams?.length)) return undefined;
  return tallyText(
    findings.flatMap(({ teams }) => teams ?? NO_TEAM),
    12,
  );
}
