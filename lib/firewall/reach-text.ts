import { flowEndText } from '../findings/phrases.ts';
import { printable } from '../text.ts';
import type { Decision, FirewallAnswer, Reach, Verdict } from './reach.ts';

const VERDICTS: Record<Verdict, string> = {
  allow: 'Allowed',
  deny: 'Denied',
  partly: 'Partly allowed',
  may: 'May be allowed',
  undecided: 'Undecided (too many overlapping rules; ask about less traffic)',
};

const POINTS = {
  source: 'leaving the source',
  destination: 'entering the destination',
  gateway: 'crossing the gateway',
};

const WITHOUT_RULE = {
  'no-workload': 'not checked: no workload is there',
  off: 'not checked: the firewall is off',
  excluded: 'not checked: the workload is excluded',
  unmatched: 'allowed: no rule matches',
};

function decisionText({ action, by, rule, ruleName, policy, conditions, name }: Decision): string {
  if (by === 'unmodelled')
    return `${action === 'allow' ? 'allowed' : 'denied'} by ${name}, which driftwall does not model`;
  if (by !== 'rule') return WITHOUT_RULE[by];
  const condition = conditions?.length ? `, if it meets ${conditions.join(' and ')}` : '';
  return `${action === 'allow' ? 'allowed' : 'denied'} by rule ${ruleName}${policy ? ` of ${policy}` : ''} [${rule}]${condition}`;
}

function flowLines({
  effect,
  from,
  to,
  service,
  sourcePort,
  certain,
  decisions,
}: FirewallAnswer['flows'][number]): string[] {
  const packet = `${flowEndText(from)} → ${flowEndText(to)} on ${service}${sourcePort ? ` from port ${sourcePort}` : ''}`;
  return [
    `  ${packet} ${certain === false ? 'may be' : 'is'} ${effect}`,
    ...decisions.map((decision, at) => {
      const label = decisions[at - 1]?.at === decision.at ? '  or' : POINTS[decision.at];
      return `    ${label.padEnd(POINTS.destination.length)}  ${decisionText(decision)}`;
    }),
  ];
}

/** A packet that may be allowed or denied is the example of both, and its decisions tell both. */
function withoutRepeat(flows: FirewallAnswer['flows']): FirewallAnswer['flows'] {
  const packets = flows.map(({ from, to, service, sourcePort }) => JSON.stringify([from, to, service, sourcePort]));
  return flows.filter((_, at) => packets.indexOf(packets[at] as string) === at);
}

export function reachText({
  verdict,
  firewalls,
  from,
  to,
  service,
}: Reach & Record<'from' | 'to' | 'service', string>): string {
  const sections = firewalls.map(({ name, kind, verdict, flows }) => [
    `${kind === 'gateway' ? `Gateway ${name}, by itself` : name}: ${VERDICTS[verdict].toLowerCase()}`,
    ...withoutRepeat(flows).flatMap(flowLines),
  ]);
  const ending =
    firewalls.length > 0
      ? 'This is the firewall as configured; no packet was sent.'
      : 'No firewall of this target sees that traffic.';
  const blocking = firewalls.filter((one) => one.kind === 'gateway' && one.verdict === 'deny' && verdict !== 'deny');
  const caveat = blocking.length > 0 ? `, unless it crosses ${blocking.map(({ name }) => name).join(' or ')}` : '';
  const paragraphs = [[`${VERDICTS[verdict]}: ${from} → ${to} on ${service}${caveat}`], ...sections, [ending]];
  return `${paragraphs.map((lines) => lines.map(printable).join('\n')).join('\n\n')}\n`;
}
