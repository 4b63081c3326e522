import { cached } from '../../collections.ts';
import { type Box, box, boxAround, covers, isFilled, meets, within } from '../box.ts';
import { boxAt, narrowedAt } from '../legs.ts';
import type { Gateway } from '../model.ts';
import { EVERYTHING, intersect, type Ranges, subtract, union } from '../ranges.ts';
import { NEW_SOURCES } from './layout.ts';
import { originOf } from './rewrites.ts';
import { ascend, descend, route } from './route.ts';
import type { Spot } from './spots.ts';
import { arriving, type Check, checksOf, narrowedWay, type Way, wayFrom, withSteps } from './way.ts';
import type { World } from './world.ts';

export interface WayFilter {
  /** Leaves out destinations on the platform's networks at which there is no workload, unless NAT leads there. */
  skipsVacant?: boolean;
  /** Tries destinations beyond the platform first. What leaves a gateway is likeliest to get there. */
  outwardsFirst?: boolean;
  isSource?(spot: Spot): boolean;
  isPair?(source: Spot, target: Spot): boolean;
  /**
   * Whether any packet of some steps of a way can do what is asked. Each half of a way is tried by itself, so that
   * hundreds of gateways are not tried in pairs.
   */
  mayPass?(way: Way): boolean;
}

/** Fewer pairs than this are quicker to try than to rule out. */
const FEW_PAIRS = 8;
/** More boxes than this are widened to one. */
const FEW_BOXES = 4;

/** Traffic between two machines beyond the platform, or from a link-local address to another kind, has no way. */
function hasWay(source: Spot, target: Spot): boolean {
  const isForeign = source.kind === 'beyond' && target.kind === 'beyond';
  return !isForeign && (source.kind === 'link-local') === (target.kind === 'link-local');
}

function some(ways: Iterable<Way>, test: (way: Way) => boolean): boolean {
  for (const way of ways) if (test(way)) return true;
  return false;
}

/** Whether a pair is worth trying, going by each of its ends alone. With one source, a target's half is the whole way. */
function halvesOf(
  world: World,
  start: Way,
  mayPass: (way: Way) => boolean,
  isOneSource: boolean,
): (source: Spot, target: Spot) => boolean {
  const { layout, spots } = world;
  const [leaves, exits, enters] = [new Map<Spot, boolean>(), new Map<Spot, boolean>(), new Map<Spot, boolean>()];
  const sent = arriving(start);
  let strangers: Box | undefined;
  const mayExit = ({ points }: Spot, gateway: Gateway): boolean => {
    const nearby = spots.sources(layout.behind(gateway)).filter((spot) => spot.gateway === gateway);
    const neighbours = intersect(union(nearby.map((spot) => spot.points)), world.catalog.line.listed);
    const leaving = narrowedWay(start, box({ from: points, to: subtract(sent.to, neighbours) }));
    return some(ascend(world, leaving, [gateway], undefined), mayPass);
  };
  const mayEnter = (target: Spot, gateway: Gateway): boolean => {
    const translated = (): Ranges[] =>
      layout.results.meeting(box({ to: sent.to }), NEW_SOURCES).map(({ box }) => box.from);
    strangers ??= { ...sent, from: union([sent.from, ...translated()]) };
    return some(descend(world, wayFrom({ ...strangers, to: target.points }), [gateway], target), mayPass);
  };
  return (source, target) => {
    if (!cached(leaves, source, () => mayPass(narrowedWay(start, box({ from: source.points }))))) return false;
    const [own, other] = [source.gateway, target.gateway];
    if (!own || target.kind === 'unknown') return true;
    const [up, down] = [layout.chainOf(own), layout.chainOf(other)];
    if (!down.includes(own) && !cached(exits, source, () => mayExit(source, own))) return false;
    const entersOnlyItsOwn = other && !up.includes(other) && (!down[1] || up.includes(down[1]));
    return isOneSource || !entersOnlyItsOwn || cached(enters, target, () => mayEnter(target, other));
  };
}

/** Every way of the packets that are sent as `sent`, which must be of one address family. */
export function* waysOf(world: World, sent: Box, filter: WayFilter = {}): Generator<Way> {
  const { skipsVacant, isSource = () => true, isPair = () => true, mayPass } = filter;
  const start = withSteps(wayFrom(sent), ...world.workloadChecks('out', {}));
  const sources = world.spots.sources(sent.from).filter(isSource);
  if (sources.length === 0 || (mayPass && sources.length > 1 && !mayPass(start))) return;
  const found = world.spots.targets(sent.to);
  const isBeyond = ({ kind }: Spot): boolean => kind === 'beyond';
  const all = filter.outwardsFirst ? [...found.filter(isBeyond), ...found.filter((spot) => !isBeyond(spot))] : found;
  const targets = skipsVacant ? all.map((spot) => world.occupied(spot)).filter(({ points }) => points.length > 0) : all;
  const isMany = sources.length * targets.length > FEW_PAIRS;
  const isWorthTrying = mayPass && isMany ? halvesOf(world, start, mayPass, sources.length === 1) : () => true;
  for (const source of sources) {
    for (const target of targets) {
      if (!hasWay(source, target) || !isPair(source, target) || !isWorthTrying(source, target)) continue;
      yield* route(world, { ...start, region: { ...sent, from: source.points, to: target.points } }, source, target);
    }
  }
}

/** The packets that may be sent so as to be among `seen` on some leg: those themselves, and what NAT makes into them. */
export function sentAs({ layout }: World, seen: Box): Box[] {
  // A box that holds every destination already holds the packets that a new destination would be given to.
  const listFor = ({ to, service }: Box): string | undefined =>
    to === EVERYTHING && service === EVERYTHING ? NEW_SOURCES : undefined;
  let all = [seen];
  for (let latest = all; latest.length > 0; ) {
    const origins = latest
      .flatMap((result) =>
        layout.results.meeting(result, listFor(result)).map(({ rewrite }) => originOf(rewrite, result)),
      )
      .filter((origin) => !all.some((known) => covers(known, origin)));
    latest = origins.length > FEW_BOXES ? [boxAround(origins)] : origins;
    all = [...all.filter((known) => !latest.some((one) => covers(one, known))), ...latest];
    if (all.length > FEW_BOXES ** 2) all = latest = [boxAround(all)];
  }
  return all;
}

/** The ways of those packets of `traffic` that end up at `arrival.to`, on `arrival.service`, by any way in. */
export function* waysTo(world: World, arrival: Box, traffic: readonly Box[], filter?: WayFilter): Generator<Way> {
  const end = box({ to: arrival.to, service: arrival.service });
  const senders = box({ from: arrival.from, sourcePort: arrival.sourcePort });
  for (const sent of within(within(traffic, [senders]), sentAs(world, end))) {
    for (const way of waysOf(world, sent, filter)) if (meets(arriving(way), end)) yield narrowedWay(way, end);
  }
}

/** Which pairs can cross a gateway's firewall in one direction, and where their packets then start or end. */
function aroundGateway(world: World, gateway: Gateway, direction: 'in' | 'out'): { limit: Box; filter: WayFilter } {
  const { layout, spots, catalog } = world;
  if (layout.hasFilteredNetwork(gateway)) return { limit: box({}), filter: {} };
  const unplaced = spots.sources(catalog.line.listed).find(({ kind }) => kind === 'unknown')?.points ?? [];
  const near = union([layout.behind(gateway), layout.hasNetworks ? unplaced : spots.machines]);
  const isBehind = (spot: Spot): boolean => layout.chainOf(spot.gateway).includes(gateway);
  if (direction === 'in') return { limit: box({ to: near }), filter: { isSource: (spot) => !isBehind(spot) } };
  return {
    limit: box({ from: near }),
    filter: {
      outwardsFirst: true,
      isSource: (spot) => isBehind(spot) || spot.kind === 'unknown',
      isPair: (_, target) => !isBehind(target),
    },
  };
}

/** The ways of those packets of `traffic` that one stage sees as `seen`, each with that check. */
export function* waysThrough(
  world: World,
  { firewall, stage, at }: Pick<Check, 'firewall' | 'stage' | 'at'>,
  seen: Box,
  traffic: readonly Box[],
  filter: WayFilter = {},
): Generator<[Way, Check]> {
  const { point, direction = 'in' } = stage.place;
  const gateway = point === 'gateway' ? world.layout.gateway(firewall.id) : undefined;
  if (point === 'gateway' && !gateway) return;
  const { limit = box({}), filter: own = {} } = gateway ? aroundGateway(world, gateway, direction) : {};
  const [end, start] = direction === 'in' ? [limit, box({})] : [box({}), limit];
  const sent = point === 'out' ? [seen] : within([seen], [end]).flatMap((one) => sentAs(world, one));
  const isSource = (spot: Spot): boolean => (own.isSource?.(spot) ?? true) && (filter.isSource?.(spot) ?? true);
  for (const one of within(within(traffic, [start]), sent).filter(isFilled)) {
    for (const way of waysOf(world, one, { ...filter, ...own, isSource })) {
      for (const check of checksOf(way)) {
        if (check.firewall.id !== firewall.id || check.at !== at || !meets(boxAt(way.region, check.leg), seen))
          continue;
        yield [{ ...way, region: narrowedAt(way.region, check.leg, seen) }, check];
      }
    }
  }
}
