import { plural } from '../text.ts';
import type { Finding, Flow, Report } from './schema.ts';
import { SEVERITIES } from './severity.ts';

/** "web-01 (10.0.1.11)" */
export function flowEndText({ name, ip }: Flow['from']): string {
  return name && ip ? `${name} (${ip})` : (name ?? ip ?? 'any');
}

/** "203.0.113.7 → db-01 (10.0.3.11) on tcp/22, by rule temp" */
export function flowText({ from, to, service, rule, ruleName, gateway, certain }: Flow): string {
  return [
    `${flowEndText(from)} → ${flowEndText(to)} on ${service}`,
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
