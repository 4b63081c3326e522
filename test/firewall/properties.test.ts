import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { gapsIn } from '../../lib/firewall/gaps.ts';
import { reach } from '../../lib/firewall/reach.ts';
import { parseEnd, parseService } from '../../lib/firewall/selectors.ts';
import { shadowsIn, tiesIn } from '../../lib/firewall/shadowing.ts';
import { flowCheck, flowPolicySchema } from '../../lib/policy/flows.ts';
import { actingRules, confirms, decidersOf, isWithin, matches, verdictOf } from '../support/first-match.ts';
import { brief, engineFor, firewall, outcomesOf, patchBetween, rule } from './parts.ts';
import { doubtful, exact, firewallOf, isFromOutside, packetsIn, settled } from './random-models.ts';

// PROPERTY_RUNS and PROPERTY_SEED make a longer or a different run.
const options = {
  numRuns: Number(process.env.PROPERTY_RUNS ?? 60),
  seed: Number(process.env.PROPERTY_SEED ?? 4),
  endOnFailure: true,
};
const holds = (...args) => fc.assert(fc.property(...args), options);

const anyModel = fc.oneof(exact.model, doubtful.model);
const distributed = anyModel.filter((model) => firewallOf(model).kind === 'distributed');
const listed = distributed.map((model) => [firewall(), ...model.slice(1)]);
const rulesOf = (model) => model.filter(({ part }) => part === 'rule');

/** What changes between two models that have no unknowns. */
function shiftsBetween(live, undone) {
  const shifts = new Set();
  for (const packet of packetsIn(live)) {
    const [now, before] = [live, undone].map((model) => verdictOf(model, firewallOf(model), packet));
    if (now === 'deny' && before === 'allow') shifts.add('closed');
    if (now === 'allow' && before === 'deny')
      shifts.add('opened').add(isFromOutside(live, packet) ? 'inbound' : 'opened');
  }
  return [...shifts].sort();
}

function shiftsIn(effects) {
  return [
    ...new Set(
      effects.flatMap(({ flows, opensFromOutside }) => [
        ...flows.map(({ effect }) => effect).filter((effect) => effect !== 'allowed'),
        ...(opensFromOutside ? ['inbound'] : []),
      ]),
    ),
  ].sort();
}

function effectsOf(live, undone) {
  const engine = engineFor(live);
  const patch = patchBetween(live, undone);
  const all = [[engine.effectOf(patch)], [...engine.jointEffectOf(patch).values()]];
  for (const { flows, undecided } of all.flat()) {
    expect(undecided).toBe(false);
    // What only a default hides was allowed before as well.
    for (const flow of flows)
      expect(confirms(live, flow, flow.effect === 'allowed' ? {} : { undone }), brief(flow)).toBe(true);
  }
  return all;
}

describe('the engine agrees with a plain first-match evaluator on', { timeout: 600_000 }, () => {
  it('whether a patch opens or closes anything, and from outside', () => {
    holds(exact.pair, ([live, undone]) => {
      const expected = shiftsBetween(live, undone);
      for (const effects of effectsOf(live, undone)) expect(shiftsIn(effects)).toEqual(expected);
    });
  });

  it('every flow that a patch opens or closes, however the unknowns turn out', () => {
    holds(doubtful.pair, fc.nat(), ([live, undone], seed) => {
      const expected = shiftsBetween(settled(live, seed), settled(undone, seed));
      for (const effects of effectsOf(live, undone))
        expect(shiftsIn(effects)).toEqual(expect.arrayContaining(expected));
    });
  });

  const ends = fc.constantFrom('any', '10.0.1.0/24', '10.0.2.1', '10.0.2.5', '198.51.100.0/24', 'fd00::/64');
  const services = fc.constantFrom('any', 'tcp/22', 'tcp', 'udp/53');
  const isAsked = (packet, from, to, service) =>
    [
      [packet.from, from],
      [packet.to, to],
    ].every(([{ ip }, range]) => range === 'any' || isWithin(ip, range)) &&
    matches([], rule('asked', 0, `allow any any ${service}`), packet, 'in');

  it('the verdict of reach', () => {
    holds(listed, ends, ends, services, (model, from, to, service) => {
      const packets = packetsIn(model).filter((one) => one.from.ip && one.to.ip && isAsked(one, from, to, service));
      fc.pre(packets.length > 0);
      const verdicts = new Set(packets.map((packet) => verdictOf(model, firewall(), packet)));
      const answer = reach(engineFor(model), {
        from: parseEnd(from),
        to: parseEnd(to),
        service: parseService(service),
      });
      for (const flow of answer.firewalls[0].flows) expect(confirms(model, flow), brief(flow)).toBe(true);
      if (verdicts.size === 1) expect(answer.verdict).toBe([...verdicts][0]);
      // Which of two workloads has this address is not known.
      else if ([from, to].includes('10.0.2.5')) expect(['partly', 'may']).toContain(answer.verdict);
      else if (!verdicts.has('may')) expect(answer.verdict).toBe('partly');
      else expect(verdicts.size === 3 ? ['partly', 'may'] : ['may']).toContain(answer.verdict);
    });
  });

  it("which rules break a user's flow", () => {
    holds(
      listed,
      ends,
      ends,
      services,
      ends,
      fc.constantFrom('allow', 'deny'),
      (model, from, to, service, excepted, wanted) => {
        const packets = packetsIn(model).filter(
          (one) =>
            isAsked(one, from, to, service) &&
            !isAsked(one, excepted, 'any', 'tcp/1-100') &&
            (wanted === 'deny' || (one.from.ip && one.to.ip)),
        );
        fc.pre(packets.length > 0);
        const breakers = packets.flatMap((packet) => {
          const deciders = decidersOf(model, firewall(), packet);
          if (verdictOf(model, firewall(), packet) === wanted) return [];
          const suspects = wanted === 'allow' ? deciders.flat() : deciders[packet.to.isWorkload ? 0 : 1];
          return suspects.filter((one) => (one?.action ?? 'allow') !== wanted).map((one) => one?.id);
        });
        const entry = flowPolicySchema.parse({
          id: 'it',
          from,
          to,
          service,
          expect: wanted,
          except: { from: excepted, service: 'tcp/1-100' },
        });
        const found = outcomesOf(flowCheck(entry), model).map(({ flows }) => flows[0].rule);
        expect(new Set(found)).toEqual(new Set(breakers));
      },
    );
  });

  const actingIn = (model) =>
    packetsIn(model, true).flatMap((packet) =>
      ['in', 'out']
        .filter((point) => (point === 'in' ? packet.to : packet.from).isWorkload)
        .map((point) => ({
          packet,
          point,
          acting: [false, true].map((ethernet) => actingRules(model, firewall(), packet, point, { ethernet })),
        })),
    );

  it('which rules are shadowed, and by which', () => {
    holds(distributed, (model) => {
      const seats = actingIn(model);
      const acting = new Set(seats.flatMap((seat) => seat.acting.flat()));
      const seatsOf = (one) => seats.filter(({ packet, point }) => matches(model, one, packet, point) !== false);
      const hidden = rulesOf(model).filter((one) => !one.role && !acting.has(one) && seatsOf(one).length > 0);
      const engine = engineFor(model);
      const shadows = [...shadowsIn(engine, engine.filters[0])];
      expect(shadows.map((shadow) => shadow.rule.id).sort()).toEqual(hidden.map(({ id }) => id).sort());
      for (const { rule: one, hiders } of shadows) {
        expect(
          seatsOf(one).every(({ packet, point }) => hiders.some((hider) => matches(model, hider, packet, point))),
        ).toBe(true);
      }
    });
  });

  it('which policies are tied and disagree', () => {
    const tied = distributed.map((model) =>
      model.map((part, at) =>
        /^r\d/.test(part.id) ? { ...part, policy: `p${at % 3}`, order: [part.order[0], 1, at % 2] } : part,
      ),
    );
    holds(tied, (model) => {
      const pairOf = (rules) =>
        rules
          .map(({ policy }) => policy)
          .sort()
          .join();
      const isTie = (a, b) =>
        a &&
        b &&
        a.action !== b.action &&
        `${a.order.slice(0, 2)}` === `${b.order.slice(0, 2)}` &&
        (a.policy !== b.policy || a.order[2] === b.order[2]);
      const expected = actingIn(model).flatMap(({ acting }) =>
        acting.flatMap((rules) => rules.flatMap((a) => rules.filter((b) => isTie(a, b)).map((b) => pairOf([a, b])))),
      );
      const engine = engineFor(model);
      expect(new Set(tiesIn(engine, engine.filters[0]).ties.map(({ rules }) => pairOf(rules)))).toEqual(
        new Set(expected),
      );
    });
  });

  it('which workloads a default leaves open', () => {
    holds(listed, (model) => {
      // A workload is also tried over IPv6 when it has no such address yet.
      const packets = packetsIn(model).flatMap((packet) => {
        const isLatent = packet.family === 6 && packet.to.owners[0] === 'c' && !packet.from.isWorkload;
        const others = isLatent ? model.filter(({ part, id }) => part === 'workload' && id !== 'c') : [];
        return [
          packet,
          ...others.flatMap(({ id }) =>
            [packet.from, packet.to].map((from) => ({
              ...packet,
              from,
              to: { owners: [id], isWorkload: true, isLatent: true },
            })),
          ),
        ];
      });
      const bare = model.filter(({ part }) => part !== 'exclusion');
      const engine = engineFor(bare);
      const { gaps } = gapsIn(engine, engine.filters[0]);
      for (const cause of [null, ...rulesOf(model).filter(({ role, action }) => role && action === 'allow')]) {
        const exposed = packets
          .filter(
            (packet) =>
              packet.to.isWorkload &&
              verdictOf(bare, firewall(), packet) !== 'deny' &&
              decidersOf(bare, firewall(), packet)[0].includes(cause),
          )
          .map(({ to }) => to);
        const present = exposed.filter(({ isLatent }) => !isLatent);
        const gap = gaps.find(
          (one) => one.direction === 'in' && (cause ? one.cause.part === cause : one.cause.kind === 'unmatched'),
        );
        const found = [...(gap?.workloads ?? []), ...(gap?.latent ?? [])].map(({ id }) => id);
        expect(new Set(found)).toEqual(
          new Set((present.length > 0 ? present : exposed).flatMap(({ owners }) => owners)),
        );
      }
      for (const { example } of gaps) {
        const flow = engine.flowOf('allowed', example);
        if (flow.from.ip || flow.to.ip) expect(confirms(bare, flow, { newcomers: true }), brief(flow)).toBe(true);
      }
    });
  });
});

describe('the order of the parts', () => {
  it('changes no example', () => {
    holds(doubtful.pair, ([live, undone]) => {
      const [one, other] = [live, live.toReversed()].map((model) =>
        engineFor(model).effectOf(patchBetween(model, undone)),
      );
      expect(one).toEqual(other);
    });
  });
});
