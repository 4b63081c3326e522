import * as z from 'zod';
import { oneOrMore, word } from '../config/values.ts';
import type { Check, Undecided, Violation } from '../contract/check.ts';
import { about, firewallCheck, objectsBehind, originsOf, outOfBudget } from '../contract/firewall-check.ts';
import { DriftwallError } from '../errors.ts';
import { SEVERITIES } from '../findings/severity.ts';
import { type Breach, breachesOf } from '../firewall/breaches.ts';
import { ruleOf } from '../firewall/clause.ts';
import type { FirewallEngine } from '../firewall/engine.ts';
import type { Part } from '../firewall/model.ts';
import {
  askAbout,
  betweenAddresses,
  decisive,
  type Selection,
  type Sighting,
  sightingsOf,
} from '../firewall/question.ts';
import { END_FORMS, parseEnd, parseService, partsNamed, SERVICE_FORMS } from '../firewall/selectors.ts';

const filled = z.string().trim().min(1, 'must not be empty');
const endSchema = filled.refine(parseEnd, `expected ${END_FORMS}`).describe(END_FORMS);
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

function selectionOf({ from, to, service }: FlowPolicy['except'][number]): Selection {
  return {
    from: parseEnd(from ?? 'any'),
    to: parseEnd(to ?? 'any'),
    service: service?.flatMap((text) => parseService(text) ?? []),
  };
}

/** What each of `from` and `to` matches, if it names a group or VM. */
function namedEnds({ from, to }: FlowPolicy, engine: FirewallEngine): Part[][] {
  return [from, to]
    .map(parseEnd)
    .flatMap((end) => (end?.kind === 'group' || end?.kind === 'vm' ? [partsNamed(engine, end.kind, end.name)] : []));
}

/** Whether the groups and VMs that `from` and `to` name exist here or, if they name none, a firewall sees the traffic. */
export function flowApplies(entry: FlowPolicy, engine: FirewallEngine): boolean {
  const ends = namedEnds(entry, engine);
  if (ends.length > 0) return ends.every((parts) => parts.length > 0);
  return sightingsOf(engine, askAbout(engine, selectionOf(entry))).length > 0;
}

function blame(entry: FlowPolicy, { decider, isCertain }: Breach): { cause: string; fix: string } {
  const { kind, part } = decider;
  const orExcept = `If the traffic is meant to be so, add it to the "except" of ${entry.id}.`;
  if (kind === 'off') return { cause: `${part.name} is off`, fix: 'Switch the firewall on.' };
  if (kind === 'excluded')
    return { cause: `the exclusion ${part.name} lets it by`, fix: `Take ${part.name} off the exclusion list.` };
  if (kind === 'unmodelled') {
    const cause = `${part.name}, which driftwall does not model, may ${decider.action} it`;
    return { cause, fix: `Check on the platform what ${part.name} does with this traffic. ${orExcept}` };
  }
  if (kind !== 'rule') return { cause: 'no rule denies it', fix: `Add a rule that denies it. ${orExcept}` };
  const [verb, verbs] = entry.expect === 'deny' ? ['allow', 'allows'] : ['deny', 'denies'];
  const cause = `rule ${part.name} ${isCertain ? verbs : `may ${verb}`} it`;
  const above = `${entry.expect} this traffic in a rule above it`;
  const role = ruleOf(decider)?.role;
  // Narrowing a default deny, or the platform's DHCP rule, would do more harm than the finding.
  if (role === 'plumbing' || (role && entry.expect === 'allow'))
    return { cause, fix: `Leave ${part.name} as it is, and ${above}. ${orExcept}` };
  return { cause, fix: `Narrow rule ${part.name}, or ${above}. ${orExcept}` };
}

function violationOf(entry: FlowPolicy, engine: FirewallEngine, breach: Breach): Violation {
  const { id, from, to, service, expect, message } = entry;
  const { cause, fix } = blame(entry, breach);
  const rule = ruleOf(breach.decider);
  const { subject, key } = about(breach.decider.part);
  const ends = namedEnds(entry, engine).flat();
  const flow = engine.flowOf(expect === 'deny' ? 'allowed' : 'denied', breach);
  const demand = `${from} must ${expect === 'deny' ? 'not ' : ''}reach ${to} on ${service.join(', ').replace(/^any$/i, 'any service')}`;
  return {
    subject,
    key: `${breach.decider.kind} ${key}`,
    involves: [...objectsBehind(engine, rule ? [rule] : []), ...originsOf(ends)],
    severity: entry.severity ?? (expect === 'deny' ? 'high' : 'medium'),
    title: message ? `${message.replace(/\.$/, '')}: ${cause}` : `Flow ${id} is broken: ${cause}`,
    detail: `By ${id}, ${demand}${entry.except.length > 0 ? ', but for its exceptions' : ''}. ${AS_CONFIGURED}`,
    fix,
    flows: [flow],
    // The packet is only an example, and differs as VMs come and go.
    evidence: [demand, breach.isCertain],
  };
}

/** The firewalls that the entry is proved on. Throws when that would prove nothing. */
function judgesOf(entry: FlowPolicy, engine: FirewallEngine): readonly Sighting[] {
  const asked = askAbout(engine, selectionOf(entry), entry.except.map(selectionOf));
  const sightings = sightingsOf(engine, entry.expect === 'allow' ? betweenAddresses(engine, asked) : asked);
  if (sightings.length === 0) {
    throw new DriftwallError(
      'No firewall here sees any of its traffic. Check its ends and exceptions, or name its targets.',
    );
  }
  // A gateway that stands between the two ends must let the traffic through as well.
  const judges = decisive(sightings);
  return sightings.filter(
    (one) => judges.includes(one) || (entry.expect === 'allow' && one.filter.firewall.inside?.length),
  );
}

export function* prove(entry: FlowPolicy, engine: FirewallEngine): Generator<Violation | Undecided> {
  try {
    for (const sighting of judgesOf(entry, engine)) {
      const { breaches, undecided } = breachesOf(engine, sighting, entry.expect === 'deny' ? 'allow' : 'deny');
      for (const breach of breaches) yield violationOf(entry, engine, breach);
      if (undecided) yield outOfBudget(`whether flow ${entry.id} holds`);
    }
  } catch (error) {
    if (!(error instanceof DriftwallError)) throw error;
    const involves = originsOf(namedEnds(entry, engine).flat());
    yield { problem: `Flow ${entry.id} could not be proved. ${error.message}`, involves };
  }
}

export function flowCheck(entry: FlowPolicy): Check {
  const summary =
    entry.message ?? `Traffic from ${entry.from} to ${entry.to} is ${entry.expect === 'deny' ? 'denied' : 'allowed'}.`;
  return firewallCheck(entry.id, summary, (engine) => prove(entry, engine));
}
