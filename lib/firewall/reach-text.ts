import { routeText } from '../findings/phrases.ts';
import type { Flow, Hop } from '../findings/schema.ts';
import { plural, printable } from '../text.ts';
import type { Decision } from './decisions.ts';
import type { FirewallAnswer, Reach, Verdict } from './reach.ts';
import type { ListedWay, Listing } from './ways-in.ts';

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

function packetLine(flow: Flow): string {
  const { effect, service, sourcePort, certain } = flow;
  return `${routeText(flow)} on ${service}${sourcePort ? ` from port ${sourcePort}` : ''} ${certain === false ? 'may be' : 'is'} ${effect}`;
}

function flowLines(flow: FirewallAnswer['flows'][number]): string[] {
  return [
    `  ${packetLine(flow)}`,
    ...flow.decisions.map((decision, at) => {
      const label = flow.decisions[at - 1]?.at === decision.at ? '  or' : POINTS[decision.at];
      return `    ${label.padEnd(POINTS.destination.length)}  ${decisionText(decision)}`;
    }),
  ];
}

/** A packet that may be allowed or denied is the example of both, and its steps tell both. */
function withoutRepeat<F extends Flow>(flows: readonly F[]): F[] {
  const packets = flows.map(({ from, via, to, service, sourcePort, path }) =>
    JSON.stringify([from, via, to, service, sourcePort, path]),
  );
  return flows.filter((_, at) => packets.indexOf(packets[at] as string) === at);
}

const HOPS = { distributed: '', gateway: 'Gateway ', nat: 'NAT rule ', balancer: 'Virtual server ', route: 'Route: ' };

function hopText({ kind, verdict, rule, ruleName, translation, note }: Hop): string {
  if (kind === 'route') return note ?? '';
  if (kind === 'nat' || kind === 'balancer') return [translation ?? 'not translated', note].filter(Boolean).join('; ');
  const outcome = { allow: 'allowed', deny: 'denied', may: 'may be allowed' }[verdict];
  return `${outcome}${rule && verdict !== 'may' ? ` by rule ${ruleName} [${rule}]` : ''}${note ? `, ${note}` : ''}`;
}

function pathLines(flow: Flow & { path: Hop[] }): string[] {
  const labels = flow.path.map(({ kind, hop }) => `${HOPS[kind]}${hop}`);
  const width = Math.max(...labels.map(({ length }) => length));
  const hops = flow.path.map((hop, at) => `  ${labels[at]?.padEnd(width)}  ${hopText(hop)}`);
  return [packetLine(flow), ...(hops.length > 0 ? hops : ['  No firewall is on its path.'])];
}

const AS_CONFIGURED = 'This is the firewall as configured; no packet was sent.';

function textOf(paragraphs: readonly (readonly string[])[]): string {
  return `${paragraphs.map((lines) => lines.map(printable).join('\n')).join('\n\n')}\n`;
}

type Words = Record<'from' | 'to' | 'service', string>;

export function reachText({ verdict, flows, firewalls, from, to, service }: Reach & Words): string {
  const heading = `${VERDICTS[verdict]}: ${from} → ${to} on ${service}`;
  if (flows) return textOf([[heading], ...withoutRepeat(flows).map(pathLines), [AS_CONFIGURED]]);
  const sections = firewalls.map(({ name, kind, verdict, flows }) => [
    `${kind === 'gateway' ? `Gateway ${name}, by itself` : name}: ${VERDICTS[verdict].toLowerCase()}`,
    ...withoutRepeat(flows).flatMap(flowLines),
  ]);
  const ending = firewalls.length > 0 ? AS_CONFIGURED : 'No firewall of this target sees that traffic.';
  const blocking = firewalls.filter((one) => one.kind === 'gateway' && one.verdict === 'deny' && verdict !== 'deny');
  const caveat = blocking.length > 0 ? `, unless it crosses ${blocking.map(({ name }) => name).join(' or ')}` : '';
  return textOf([[`${heading}${caveat}`], ...sections, [ending]]);
}

function wayLines({ from, to, services, rule, ruleName, reason, via, viaServices, certain }: ListedWay): string[] {
  const door = via ? `${via} on ${viaServices?.join(', ')} → ` : '';
  const why = rule ? `by rule ${ruleName} [${rule}]` : `without a rule: ${reason}`;
  return [
    `${from.join(', ')} → ${door}${to.join(', ')} on ${services.join(', ')}`,
    `  ${certain ? 'allowed' : 'may be allowed'} ${why}`,
  ];
}

export function listingText({ ways, undecided, from, to, service }: Listing & Words): string {
  const count =
    ways.length > 0 ? `Allowed in ${plural(ways.length, 'way')}` : undecided ? 'Undecided' : 'Not allowed in any way';
  const ending = undecided ? 'There may be more: the search ran out of budget. Ask about less traffic.' : AS_CONFIGURED;
  return textOf([
    [`${count}: ${from} → ${to} on ${service}`],
    ...(ways.length > 0 ? [ways.flatMap(wayLines)] : []),
    [ending],
  ]);
}
