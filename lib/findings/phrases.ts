import { listSome, plural } from '../text.ts';
import type { Finding, Flow, Hop, Problem, Report, WayIn } from './schema.ts';
import { SEVERITIES } from './severity.ts';

/** "web-01 (10.0.1.11)" */
export function flowEndText({ name, ip, oneOf }: Flow['from']): string {
  if (oneOf) return `${ip} (one of ${listSome(oneOf)})`;
  return name && ip ? `${name} (${ip})` : (name ?? ip ?? 'any');
}

/** "203.0.113.7 → 198.51.100.25 → db-01 (10.0.3.11) on tcp/22, by rule temp" */
export function flowText(flow: Flow): string {
  return [`${routeText(flow)} on ${flow.service}`, ...flowNotes(flow)].join(', ');
}

/** The two ends, and between them the public address that carries the packet in. */
export function routeText({ from, via, to }: Flow, endText = flowEndText): string {
  const isSentThere = via === to.ip && !to.name;
  return [endText(from), !isSentThere && via, endText(to)].filter(Boolean).join(' → ');
}

export function flowNotes(flow: Flow): string[] {
  const { sourcePort, gateway, certain } = flow;
  const isAllowing = flow.effect === 'opened' || flow.effect === 'allowed';
  const noRoute = flow.path?.find(({ kind, verdict }) => kind === 'route' && verdict === 'deny');
  const [rule, stopper] = [flow.ruleName ?? flow.rule, flow.stoppedByName ?? flow.stoppedBy];
  return [
    sourcePort !== undefined && `from port ${sourcePort}`,
    rule && `by rule ${rule}`,
    gateway && `at gateway ${gateway}`,
    stopper && `but rule ${stopper} still stops it`,
    !stopper && isAllowing && noRoute && `but it does not get there: ${noRoute.note}`,
    certain === false && 'not certain',
  ].flatMap((note) => note || []);
}

/** "opened 203.0.113.7 → db-01 on tcp/22", for where the rule is already named. */
export function briefFlowText(flow: Flow): string {
  const { effect, service, certain, stoppedBy } = flow;
  const route = routeText(flow, ({ name, ip }) => name ?? ip ?? 'any');
  return `${certain === false ? 'possibly ' : ''}${effect} ${route} on ${service}${stoppedBy ? ', but stopped on the way' : ''}`;
}

/** The one flow of a finding whose path is shown. The others' are mostly the same. */
export function tracedFlow(flows: readonly Flow[]): Flow | undefined {
  return flows.find(({ path }) => path?.length);
}

/** "edge: allow by rule https; publish-db: 198.51.100.25 tcp/22 → 10.0.1.11 tcp/22" */
export function pathText({ path = [] }: Flow): string {
  return path.map((hop) => `${hop.hop}: ${hopText(hop)}`).join('; ');
}

/** What happens to a packet at one step of its path. */
export function hopText({ verdict, rule, ruleName = rule, translation, note }: Hop): string {
  const outcome = translation && verdict === 'allow' ? translation : [verdict, translation].filter(Boolean).join(', ');
  return `${outcome}${ruleName && !translation ? ` by rule ${ruleName}` : ''}${note ? ` (${note})` : ''}`;
}

/** "outside → 198.51.100.25 → db-01 on tcp/22, by publish-db and ssh" */
export function wayInText({ from, address, services, workloads, rules, certain }: WayIn): string {
  const route = [listSome(from), address !== 'unknown' && address, listSome(workloads)].filter(Boolean).join(' → ');
  const names = rules.map(({ name }) => name);
  return [
    `${route} on ${listSome(services, 6)}`,
    names.length > 0 && `by ${listSome(names, 4)}`,
    certain === false && 'not certain',
  ]
    .filter(Boolean)
    .join(', ');
}

/** "1 critical, 2 high" */
export function severityCounts(findings: readonly Pick<Finding, 'severity'>[]): string {
  return SEVERITIES.map(
    (severity) => [findings.filter((finding) => finding.severity === severity).length, severity] as const,
  )
    .filter(([count]) => count > 0)
    .map(([count, severity]) => `${count} ${severity}`)
    .join(', ');
}

/** Never says "all clear" for a run that could not read everything, and says what it did not look at. */
export function verdictText(report: Report): string {
  return [outcomeText(report), uncheckedText(report)].filter(Boolean).join(' ');
}

/** "412 resources on 2 targets" */
export function scopeText({ targets }: Report): string {
  const checked = targets.reduce((sum, target) => sum + target.checked, 0);
  return `${plural(checked, 'resource')} on ${plural(targets.length, 'target')}`;
}

function outcomeText(report: Report): string {
  const { status, findings, problems } = report;
  const open = findings.filter(({ waived }) => !waived);
  const scope = scopeText(report);
  const found = open.length > 0 ? `${plural(open.length, 'finding')} (${severityCounts(open)})` : undefined;
  if (status === 'incomplete') {
    return `Incomplete: ${plural(problems.length, 'problem')}${found ? `, and ${found}` : ''}. Compared ${scope}.`;
  }
  if (status === 'findings') return `${found} in ${scope}.`;
  return `Clean: nothing to act on in ${scope}${found ? `. For information, ${found}` : ''}.`;
}

/** "31 resources unchecked; 12 checked only for being gone or edited." Absent when all were compared in full. */
export function uncheckedText({ unchecked, targets }: Report): string | undefined {
  const total = (types: readonly { count: number }[]): number => types.reduce((sum, { count }) => sum + count, 0);
  const [none, light] = [total(unchecked), total(targets.flatMap(({ lightlyChecked = [] }) => lightlyChecked))];
  const parts = [
    none > 0 && `${plural(none, 'resource')} unchecked`,
    light > 0 && `${plural(light, 'resource')} checked only for being gone or edited`,
  ].filter(Boolean);
  return parts.length > 0 ? `${parts.join('; ')}.` : undefined;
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
  const { targets = [], states = [], teams = [] } = narrowedTo;
  const names = [...targets, ...states, ...teams.map((team) => `team ${team}`)];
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
