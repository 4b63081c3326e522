import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { holds } from '../../../lib/firewall/box.ts';
import { allowancesFor } from '../../../lib/firewall/listing.ts';
import { reach } from '../../../lib/firewall/reach.ts';
import { parseService } from '../../../lib/firewall/selectors.ts';
import { sidesOf, USUAL_SOURCE_PORT } from '../../../lib/firewall/service-line.ts';
import { flowPolicySchema, prove } from '../../../lib/policy/flows.ts';
import { serviceOf } from '../../support/first-match.ts';
import { deliveryTo, outcomesOf } from '../../support/hop-by-hop.ts';
import { engineFor, patchBetween } from '../parts.ts';
import { selection } from './parts.ts';
import { changedTopologies, PUBLIC, SERVICES, STRANGERS, topologies, VMS } from './random-topologies.ts';

const check = (numRuns, ...rest) =>
  fc.assert(fc.property(...rest), {
    seed: Number(process.env.PROPERTY_SEED ?? 14),
    numRuns: Number(process.env.PROPERTY_RUNS ?? numRuns),
    endOnFailure: true,
  });

const SENDERS = [...VMS, ...STRANGERS];
const bestOf = (verdicts) => ['allow', 'may'].find((one) => verdicts.includes(one)) ?? 'deny';
const isPublished = (model, ip) => outcomesOf(model, STRANGERS[0], ip, 'tcp/1').length > 0;

/** All that one sender can try, each with what may become of it. */
const attemptsBy = (model, from) =>
  [...VMS, ...STRANGERS, ...PUBLIC]
    .filter((to) => to !== from)
    .flatMap((to) => SERVICES.map((service) => ({ to, service, outcomes: outcomesOf(model, from, to, service) })));

function verdictOf(attempts, to, service) {
  const { protocol, port } = serviceOf(service);
  if (!PUBLIC.includes(to)) {
    return bestOf(
      attempts
        .filter((one) => serviceOf(one.service).protocol === protocol)
        .map(({ outcomes }) => deliveryTo(outcomes, to, port)),
    );
  }
  const { outcomes } = attempts.find((one) => one.to === to && one.service === service);
  return bestOf(outcomes.map((end) => deliveryTo(outcomes, end.to, end.port)));
}

/** Whether, in `model`, the packet of a reported flow ends up where the flow says. */
function walk(model, { from, via, to, service }) {
  const { port } = serviceOf(service);
  // The flow does not say to which port the packet was sent, where NAT changes that.
  const sent = via && service.startsWith('tcp') ? [service, 'tcp/443', 'tcp/80'] : [service];
  return sent.map((one) => deliveryTo(outcomesOf(model, from.ip, via ?? to.ip, one), to.ip, port));
}

function isAllowedIn(model, flow) {
  return ['allow', ...(flow.certain === false ? ['may'] : [])].includes(bestOf(walk(model, flow)));
}

describe('on random topologies, a hop-by-hop evaluator agrees with', { timeout: 600_000 }, () => {
  it('reach', () => {
    check(40, topologies, fc.constantFrom(...SENDERS), (model, from) => {
      const engine = engineFor(model);
      const attempts = attemptsBy(model, from);
      const ends = [...VMS, ...PUBLIC.filter((ip) => isPublished(model, ip)), ...(VMS.includes(from) ? STRANGERS : [])];
      for (const to of ends.filter((ip) => ip !== from)) {
        for (const service of SERVICES) {
          const { verdict, flows } = reach(engine, selection(`${from} ${to} ${service}`));
          expect(verdict, `${from} ${to} ${service}`).toBe(verdictOf(attempts, to, service));
          if (verdict !== 'deny') expect(isAllowedIn(model, flows[0])).toBe(true);
        }
      }
    });
  });

  it("users' flows between whole networks", () => {
    check(
      50,
      topologies,
      fc.constantFrom('10.0.1.1-10.0.1.2', '8.8.8.8', '10.0.2.1'),
      fc.constantFrom(...SERVICES),
      (model, from, service) => {
        const to = ['10.0.0.1', '10.0.1.2', '10.0.3.1'];
        const verdicts = from.split('-').flatMap((ip) => {
          const attempts = attemptsBy(model, ip);
          return to.filter((end) => end !== ip).map((end) => verdictOf(attempts, end, service));
        });
        const broken = (expected) => [
          ...prove(flowPolicySchema.parse({ id: 'f', from, to, service, expect: expected }), engineFor(model)),
        ];
        expect(broken('deny').length > 0).toBe(verdicts.some((one) => one !== 'deny'));
        expect(broken('allow').length > 0).toBe(verdicts.some((one) => one !== 'allow'));
        for (const { flows } of broken('deny')) expect(isAllowedIn(model, flows[0])).toBe(true);
        for (const { flows } of broken('allow')) expect(bestOf(walk(model, flows[0]))).not.toBe('allow');
      },
    );
  });

  it('the list of all that is allowed', () => {
    check(20, topologies, (model) => {
      const engine = engineFor(model);
      const { allowances, undecided } = allowancesFor(engine, {});
      const pointOf = (ip) => engine.catalog.line.ofAddress(ip)[0];
      expect(undecided).toBe(false);
      for (const from of SENDERS) {
        const attempts = attemptsBy(model, from);
        for (const to of VMS.filter((ip) => ip !== from)) {
          for (const service of SERVICES) {
            const [point] = sidesOf(parseService(service)[0]).service;
            const packet = { from: pointOf(from), to: pointOf(to), service: point, sourcePort: USUAL_SOURCE_PORT };
            const listed = allowances.filter(({ traffic }) => traffic.some((one) => holds(one, packet)));
            const verdict = verdictOf(attempts, to, service);
            expect(listed.length > 0, `${from} ${to} ${service}`).toBe(verdict !== 'deny');
            if (listed.some(({ isCertain }) => isCertain)) expect(verdict, `${from} ${to} ${service}`).toBe('allow');
          }
        }
      }
    });
  });

  it('what a change opened and closed', () => {
    check(60, changedTopologies, ([live, undone]) => {
      const { flows, opensFromOutside, undecided } = engineFor(live).effectOf(patchBetween(live, undone));
      expect(undecided).toBe(false);
      const isStopped = ({ stoppedBy, path = [] }) => stoppedBy || path.some(({ verdict }) => verdict === 'deny');
      const opened = flows.filter((flow) => flow.effect === 'opened' && !isStopped(flow));
      const closed = flows.filter(({ effect }) => effect === 'closed');
      for (const [some, now, before] of [
        [opened, live, undone],
        [closed, undone, live],
      ]) {
        for (const flow of some) {
          const [after, until] = [walk(now, flow), walk(before, flow)];
          const isShifted = (verdict, at) =>
            flow.certain === false
              ? verdict !== 'deny' && until[at] !== 'allow'
              : verdict === 'allow' && until[at] === 'deny';
          expect(after.some(isShifted), JSON.stringify(flow)).toBe(true);
        }
      }
      for (const flow of flows.filter((one) => one.effect === 'opened' && isStopped(one))) {
        expect(walk(live, flow), JSON.stringify(flow)).toContain('deny');
      }
      expect(opensFromOutside).toBe(opened.some(({ between }) => between.from === 'outside'));

      for (const from of SENDERS) {
        const [now, before] = [attemptsBy(live, from), attemptsBy(undone, from)];
        const gains = (own, other) =>
          own.some(({ outcomes }, at) =>
            outcomes.some(
              ({ to, port }) =>
                !PUBLIC.includes(to) &&
                deliveryTo(outcomes, to, port) !== 'deny' &&
                deliveryTo(other[at].outcomes, to, port) === 'deny',
            ),
          );
        if (gains(now, before))
          expect(STRANGERS.includes(from) ? opensFromOutside : opened.length > 0, `opened from ${from}`).toBe(true);
        if (gains(before, now)) expect(closed.length, `closed from ${from}`).toBeGreaterThan(0);
      }
    });
  });
});
