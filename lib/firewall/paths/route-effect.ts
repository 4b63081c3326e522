import { groupBy } from '../../collections.ts';
import type { Flow } from '../../findings/schema.ts';
import { type Box, box, boxOf, isFilled, within } from '../box.ts';
import { allowingSide } from '../changed-parts.ts';
import type { Cause, FlowKind } from '../effect.ts';
import type { PathPart } from '../path-model.ts';
import { overlaps, subtract } from '../ranges.ts';
import type { Goal, Search } from '../search.ts';
import { isSurelyDelivered, mayBeDelivered, passageOn } from './delivery.ts';
import { bestOf, stoppedIn } from './journeys.ts';
import { deliveredAnyway } from './other-world.ts';
import { deciderOf, flowAlong, type Journey } from './path-flow.ts';
import { sendersIn } from './senders.ts';
import { reroutedBy, touchedBy, type Versions } from './touched.ts';
import { checksOf, hasRoute, passing, translationsOf, tripsWithin, type Way } from './way.ts';
import { sentAs, waysOf } from './ways.ts';
import type { World, Worlds } from './world.ts';

/** An address that only the other world publishes is nobody's in this one, so traffic to it is not gained or lost. */
function withoutUnpublished(world: World, other: World, sent: Box): Box {
  const gone = subtract(other.spots.publishedIn(sent.to), world.spots.publishedIn(sent.to));
  return gone.length > 0 ? { ...sent, to: subtract(sent.to, gone) } : sent;
}

interface Question {
  side: keyof Worlds;
  from: Parameters<typeof sendersIn>[1];
  /** It asks for a trip that has gained a way, and that a firewall on that way still stops. */
  isStopped?: boolean;
  limits?: readonly Box[];
}

/** The trips that get through on one side of the patch, and that do not end up at the same place on the other. */
function* gained(worlds: Worlds, versions: Versions, question: Question, search: Search): Generator<Journey> {
  const { side, from, isStopped, limits } = question;
  const [world, other] = side === 'live' ? [worlds.live, worlds.undone] : [worlds.undone, worlds.live];
  const { id, part } = (versions.live ?? versions.undone) as PathPart;
  const { traffic, isSource } = sendersIn(world, from);
  const goalsOn = (way: Way): Goal[] => (isStopped ? [] : passing(checksOf(way)));
  const mayPass = (way: Way): boolean => hasRoute(way) && search.find([way.region], goalsOn(way)) !== undefined;
  const rerouted = reroutedBy(worlds, versions);
  const takesPart = (way: Way): boolean =>
    translationsOf(way).some(({ rewrite }) => rewrite.part.id === id || overlaps(rewrite.box.to, rerouted));
  const touched = [
    ...touchedBy(worlds, versions, question, search),
    ...[box({ to: rerouted })].filter(isFilled),
  ].flatMap((one) => sentAs(world, one));
  for (const sent of within(
    traffic,
    touched.map((one) => withoutUnpublished(world, other, one)),
  )) {
    for (const way of waysOf(world, sent, { isSource, mayPass, skipsVacant: true, outwardsFirst: true })) {
      if (search.undecided) return;
      const regions = tripsWithin(way, limits);
      const trip = hasRoute(way) && search.findBest(regions, goalsOn(way), deliveredAnyway(other, way));
      if (!trip || (isStopped && passageOn(way, trip))) continue;
      // When many changes are undone together, another one may be what moved this packet.
      const isOwn =
        part === 'network' || part === 'gateway' || takesPart(way) || [...waysOf(other, boxOf(trip))].some(takesPart);
      if (!isOwn) continue;
      const isCertain = isStopped || (isSurelyDelivered(world, way, trip) && !mayBeDelivered(other, way, trip));
      yield { way, trip, isCertain };
    }
  }
}

function causeOf(worlds: Worlds, versions: Versions): Cause {
  const flowFor = (question: Question, search: Search): Flow | undefined => {
    const found = bestOf(gained(worlds, versions, question, search), ({ isCertain }) => isCertain);
    if (!found) return undefined;
    const { catalog } = worlds.live;
    if (question.side === 'live')
      return flowAlong(catalog, 'opened', found, question.isStopped ? undefined : deciderOf(found, 'allow'));
    const shown = stoppedIn(worlds.live, found.trip, search);
    return flowAlong(
      catalog,
      'closed',
      found,
      shown && hasRoute(shown.way) ? deciderOf(shown, 'deny') : undefined,
      shown,
    );
  };
  return {
    id: (versions.live ?? versions.undone)?.id as string,
    breadth: 0,
    flows(wanted, opening, search) {
      if (opening === 'allowed') return [];
      const ask = (kind: FlowKind, question: Question): Flow | undefined =>
        wanted.includes(kind) ? flowFor(question, search) : undefined;
      const inbound = ask('inbound', { side: 'live', from: 'outside' });
      const stopped = inbound ? undefined : ask('stopped', { side: 'live', from: 'outside', isStopped: true });
      const opened = inbound ? undefined : ask('opened', { side: 'live', from: 'inside' });
      const closed =
        ask('closed', { side: 'undone', from: 'outside' }) ?? ask('closed', { side: 'undone', from: 'inside' });
      return Object.entries({ inbound, stopped, opened, closed }).filter(([, flow]) => flow) as [FlowKind, Flow][];
    },
    shifts: (shift, limits, search) =>
      !gained(worlds, versions, { side: allowingSide(shift), from: 'anyone', limits }, search).next().done,
  };
}

/** A cause for each gateway, network, NAT rule and balancer that a patch changes. */
export function causesInLayout(worlds: Worlds, removed: readonly PathPart[], added: readonly PathPart[]): Cause[] {
  const sided = [...removed.map((part) => ['live', part] as const), ...added.map((part) => ['undone', part] as const)];
  const byPart = groupBy(sided, ([, { part, id }]) => `${part} ${id}`);
  return [...byPart.keys()].sort().map((key) => causeOf(worlds, Object.fromEntries(byPart.get(key) ?? [])));
}
