import { listSome, plural } from '../text.ts';
import type { Finding, Flow, Problem, Report } from './schema.ts';
import { SEVERITIES } from './severity.ts';

/** "web-01 (10.0.1.11)" */
export function flowEndText({ name, ip, oneOf }: Flow['from']): string {
  if (oneOf) return `${ip} (one of ${listSome(oneOf)})`;
  return name && ip ? `${name} (${ip})` : (name ?? ip ?? 'any');
}

/** "203.0.113.7 → db-01 (10.0.3.11) on tcp/22, by rule temp" */
export function flowText({ from, to, service, sourcePort, rule, ruleName, gateway, certain }: Flow): string {
  return [
    `${flowEndText(from)} → ${flowEndText(to)} on ${service}`,
    sourcePort !== undefined && `from port ${sourcePort}`,
    (ruleName ?? rule) && `by rule ${ruleName ?? rule}`,
    gateway && `at gateway ${gateway}`,
    certain === false && 'not certain',
  ]
    .filter(Boolean)
    .join(', ');
}

export function valueText(value: unknown): string {
  return value === null || value === undefined ? '(none)' : JSON.stringify(value);
}

/** "1 critical, 2 high" */
export function severityCounts(findings: readonly Finding[]): string {
  return SEVERITIES.map(
    (severity) => [findings.filter((finding) => finding.severity === severity).length, severity] as const,
  )
    .filter(([count]) => count > 0)
    .map(([count, severity]) => `${count} ${severity}`)
    .join(', ');
}

/** One sentence that never says "all clear" for a run that could not read everything. */
export function verdictText({ status, findings, problems, targets }: Report): string {
  const open = findings.filter(({ waived }) => !waived);
  const checked = targets.reduce((sum, target) => sum + target.checked, 0);
  const scope = `${plural(checked, 'resource')} on ${plural(targets.length, 'target')}`;
  const found = open.length > 0 ? `${plural(open.length, 'finding')} (${severityCounts(open)})` : undefined;
  if (status === 'incomplete') {
    return `Incomplete: ${plural(problems.length, 'problem')}${found ? `, and ${found}` : ''}. Compared ${scope}.`;
  }
  if (status === 'findings') return `${found} in ${scope}.`;
  return `Clean: nothing to act on in ${scope}${found ? `. For information, ${found}` : ''}.`;
}

/** "prod-nsx: the login was refused", naming the state only where the message does not. */
export function problemText({ target, state, message }: Problem): string {
  return [target, state && !message.includes(state) && state, message].filter(Boolean).join(': ');
}

/** "3 of 12 in shop" */
export function placeText({ name, position, of }: NonNullable<Finding['place']>): string {
  return position && of ? `${position} of ${of} in ${name}` : name;
}

/** Absent for a run that covered every target and state. */
export function narrowingText({ run: { narrowedTo } }: Report): string | undefined {
  if (!narrowedTo) return undefined;
  const names = [...(narrowedTo.targets ?? []), ...(narrowedTo.states ?? [])];
  return `This run was narrowed to ${names.join(', ')}. It says nothing about the rest.`;
}

/** "2027-01-04 02:00 UTC" */
export function timeText(time: string): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? time : date.toISOString().replace(/T(\d\d:\d\d).*/, ' $1 UTC');
}

/** "admin, 2027-01-04 02:00 UTC" */
export function editorText({ user, at }: NonNullable<Finding['changedBy']>): string {
  return at ? `${user}, ${timeText(at)}` : user;
}
