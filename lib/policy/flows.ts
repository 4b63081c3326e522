import * as z from 'zod';
import { oneOrMore, word } from '../config/values.ts';
import type { Check, Undecided, Violation } from '../contract/check.ts';
import { about, firewallCheck, objectsBehind, originsOf, outOfBudget } from '../contract/firewall-check.ts';
import { DriftwallError } from '../errors.ts';
import { SEVERITIES } from '../findings/severity.ts';
import type { Box } from '../firewall/box.ts';
import { breachesOf } from '../firewall/breaches.ts';
import type { FirewallEngine } from '../firewall/engine.ts';
import type { Part } from '../firewall/model.ts';
import { allowedOnPaths, deniedOnPaths } from '../firewall/paths/path-breaches.ts';
import { askAbout, betweenAddresses, decisive, onPaths, type Selection, seenByEach } from '../firewall/question.ts';
import { END_FORMS, type End, parseEnd, parseService, partsNamed, SERVICE_FORMS } from '../firewall/selectors.ts';
import type { Breach, Breaches } from '../firewall/tally.ts';

const filled = z.string().trim().min(1, 'must not be empty');
const endSchema = oneOrMore(filled.refine(parseEnd, `expected ${END_FORMS}`))
  .refine((ends) => ends.length > 0, 'name at least one end, or any')
  .describe(`${END_FORMS}; or a list`);
const serviceSchema = oneOrMore(
  z.string(`expected ${SERVICE_FORMS}`).trim().refine(parseService, `expected ${SERVICE_FORMS}`),
)
  .refine((services) => services.length > 0, 'name at least one service, or any')
  .describe(`${SERVICE_FORMS}; or a list`);

const trafficSchema = z.strictObject({ from: endSchema, to: endSchema, service: serviceSchema });

/** One entry of `flows` in a policy file. */
export const flowPolicySchema = z.strictObject({
  id: filled,
  ...trafficSchema.shape,
  except: oneOrMore(
    trafficSchema.partial().refine(({ from, to, service }) => from ?? to ?? service, 'give from, to or service'),
  )
    .default([])
    .describe('Traffic that the entry says nothing about'),
  expect: word(['deny', 'allow']).describe('deny: none of the traffic is allowed. allow: all of it is'),
  severity: word(SEVERITIES).optional().describe('Default: high for deny, medium for allow'),
  message: filled.optional(),
  targets: oneOrMore(filled).optional().describe('Default: every target that has what from and to name'),
});

export type FlowPolicy = z.output<typeof flowPolicySchema>;

const AS_CONFIGURED = 'The verdict is about the firewall as configured; no packet was sent.';

function endsOf(texts: readonly string[] = ['any']): End[] {
  return texts.flatMap((text) => parseEnd(text) ?? []);
}

function selectionOf({ from, to, service }: FlowPolicy['except'][number]): Selection {
  return { from: endsOf(from), to: endsOf(to), service: service?.flatMap((text) => parseService(text) ?? []) };
}

/** For each group, VM or tag among some ends, what it matches. */
function named(texts: readonly string[], engine: FirewallEngine): Part[][] {
  return endsOf(texts).flatMap((end) =>
    'name' in end && end.kind !== 'address' ? [partsNamed(engine, end.kind, end.name)] : [],
  );
}

function namedEnds({ from, to }: FlowPolicy, engine: FirewallEngine): Part[] {
  return named([...from, ...to], engine).flat();
}

/**
 * Whether `from` and `to` each name something that exists here or, if they name no group, VM or tag, a firewall sees
 * the traffic. One name of a list is enough, so that a misspelled one beside it is an error and not a silent pass.
 */
export function flowApplies(entry: FlowPolicy, engine: FirewallEngine): boolean {
  const sides = [entry.from, entry.to].map((texts) => named(texts, engine)).filter(({ length }) => length > 0);
  if (sides.length > 0) return sides.every((side) => side.some((parts) => parts.length > 0));
  const selection = selectionOf(entry);
  const asked = askAbout(engine, selection);
  return onPaths(engine, asked, selection) !== undefined || seenByEach(engine, asked).length > 0;
}

function blame(entry: FlowPolicy, { culprit, flow }: Breach): { cause: string; fix: string } {
  const { kind, part } = culprit;
  const orExcept = `If the traffic is meant to be so, add it to the "except" of ${entry.id}.`;
  if (culprit.kind === 'route') {
    const cure =
      entry.expect === 'allow'
        ? `Check the routing of ${part.name}.`
        : part.part === 'nat'
          ? `Narrow NAT rule ${part.name}, or have a firewall judge its traffic.`
          : 'Put a firewall on its path.';
    return { cause: culprit.note, fix: `${cure} ${orExcept}` };
  }
  if (kind === 'off') return { cause: `${part.name} is off`, fix: 'Switch the firewall on.' };
  if (kind === 'excluded')
    return { cause: `the exclusion ${part.name} lets it by`, fix: `Take ${part.name} off the exclusion list.` };
  const [verb, verbs] = entry.expect === 'deny' ? ['allow', 'allows'] : ['deny', 'denies'];
  if (kind === 'unmodelled') {
    const cause = `${part.name}, which driftwall does not model, may ${verb} it`;
    return { cause, fix: `Check on the platform what ${part.name} does with this traffic. ${orExcept}` };
  }
  if (part.part !== 'rule') return { cause: 'no rule denies it', fix: `Add a rule that denies it. ${orExcept}` };
  const cause = `rule ${part.name} ${flow.certain === false ? `may ${verb}` : verbs} it`;
  const above = `${entry.expect} this traffic in a rule above it`;
  // Narrowing a default deny, or the platform's DHCP rule, would do more harm than the finding.
  if (part.role === 'plumbing' || (part.role && entry.expect === 'allow'))
    return { cause, fix: `Leave ${part.name} as it is, and ${above}. ${orExcept}` };
  return { cause, fix: `Narrow rule ${part.name}, or ${above}. ${orExcept}` };
}

function violationOf(entry: FlowPolicy, engine: FirewallEngine, breach: Breach): Violation {
  const { id, from, to, service, expect, message } = entry;
  const { culprit, flow } = breach;
  const { cause, fix } = blame(entry, breach);
  const { subject, key } =
    culprit.kind === 'route' ? { subject: culprit.part.origin, key: culprit.part.id } : about(culprit.part);
  const rules = culprit.part.part === 'rule' ? [culprit.part] : [];
  const demand = `${from.join(', ')} must ${expect === 'deny' ? 'not ' : ''}reach ${to.join(', ')} on ${service.join(', ').replace(/^any$/i, 'any service')}`;
  return {
    subject,
    key: `${culprit.kind} ${key}`,
    involves: [...objectsBehind(engine, rules), ...originsOf(namedEnds(entry, engine))],
    severity: entry.severity ?? (expect === 'deny' ? 'high' : 'medium'),
    title: message ? `${message.replace(/\.$/, '')}: ${cause}` : `Flow ${id} is broken: ${cause}`,
    detail: `By ${id}, ${demand}${entry.except.length > 0 ? ', but for its exceptions' : ''}. ${AS_CONFIGURED}`,
    fix,
    flows: [flow],
    // The packet is only an example, and differs as VMs come and go.
    evidence: [demand, flow.certain !== false],
  };
}

/** Along whole paths where they are known, and otherwise firewall by firewall. Throws when that would prove nothing. */
function breachesFor(entry: FlowPolicy, engine: FirewallEngine): Breaches[] {
  const [selection, exceptions] = [selectionOf(entry), entry.except.map(selectionOf)];
  const all = askAbout(engine, selection, exceptions);
  const asked = entry.expect === 'allow' ? betweenAddresses(engine, all) : all;
  const question = onPaths(engine, asked, selection, exceptions);
  if (question) return [(entry.expect === 'deny' ? allowedOnPaths : deniedOnPaths)(question, () => engine.newSearch())];

  const seen = seenByEach(engine, asked);
  if (seen.length === 0) {
    throw new DriftwallError(
      'No firewall here sees any of its traffic. Check its ends and exceptions, or name its targets.',
    );
  }
  // A gateway that stands between the two ends must let the traffic through as well.
  const judges = decisive(seen);
  return seen
    .filter((one) => judges.includes(one) || (entry.expect === 'allow' && one.filter.zones.hasKnownNetworks))
    .map((one) => breachesOf(engine, one, entry.expect === 'deny' ? 'allow' : 'deny'));
}

/** All the packets that an entry may be about. */
export function packetsOf(entry: FlowPolicy, engine: FirewallEngine): Box[] {
  const { sure, doubtful } = askAbout(engine, selectionOf(entry), entry.except.map(selectionOf));
  return [...sure, ...doubtful];
}

export function* prove(entry: FlowPolicy, engine: FirewallEngine): Generator<Violation | Undecided> {
  try {
    for (const { breaches, undecided } of breachesFor(entry, engine)) {
      for (const breach of breaches) yield violationOf(entry, engine, breach);
      if (undecided) yield outOfBudget(`whether flow ${entry.id} holds`);
    }
  } catch (error) {
    if (!(error instanceof DriftwallError)) throw error;
    const involves = originsOf(namedEnds(entry, engine));
    yield { problem: `Flow ${entry.id} could not be proved. ${error.message}`, involves };
  }
}

export function flowCheck(entry: FlowPolicy): Check {
  const summary =
    entry.message ??
    `Traffic from ${entry.from.join(', ')} to ${entry.to.join(', ')} is ${entry.expect === 'deny' ? 'denied' : 'allowed'}.`;
  return firewallCheck(entry.id, summary, (engine) => prove(entry, engine));
}
