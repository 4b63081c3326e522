import type { Flow } from '../../findings/schema.ts';
import { type Box, boxAround, within } from '../box.ts';
import { allowingSide, type ChangedPart, goalsFor, isSurelyDenied, letThrough, liveDecider } from '../changed-parts.ts';
import type { Cause, FlowKind, Shift } from '../effect.ts';
import { verdictOn } from '../filter.ts';
import { packetAt } from '../legs.ts';
import type { ChangedClause } from '../patched-filter.ts';
import type { Goal, Search } from '../search.ts';
import type { Stage } from '../stage.ts';
import { isSurelyDelivered, mayBeDelivered, passageOn } from './delivery.ts';
import { bestOf, stoppedIn } from './journeys.ts';
import { deliveredAnyway } from './other-world.ts';
import { flowAlong, type Journey } from './path-flow.ts';
import { sendersIn } from './senders.ts';
import { type Check, checksOf, hasRoute, passing, tripsWithin, type Way } from './way.ts';
import { waysThrough } from './ways.ts';
import type { Worlds } from './world.ts';

interface Question {
  shift: Shift;
  from: Parameters<typeof sendersIn>[1];
  /** It asks for a packet that the changed firewall shifts, and that something else on its path stops. */
  isStopped?: boolean;
  /** Addresses at which there is no workload count as destinations. */
  takesVacant?: boolean;
  limits?: readonly Box[];
}

interface Found extends Journey {
  check: Check;
  changed: ChangedClause;
}

function* shifted(
  worlds: Worlds,
  { filter, clauses }: ChangedPart,
  question: Question,
  search: Search,
): Generator<Found> {
  const { shift, isStopped, takesVacant } = question;
  const side = allowingSide(shift);
  const otherSide = side === 'live' ? 'undone' : 'live';
  const [world, other] = [worlds[side], worlds[otherSide]];
  const { traffic, isSource } = sendersIn(world, question.from);
  const possible = boxAround(world.spots.traffic.anyone);

  for (const changed of clauses) {
    const goals = goalsFor(filter, changed, shift);
    if (!goals) continue;
    const { at } = changed;
    const stage = filter[side][at] as Stage;
    for (const seen of changed.region.filter((one) => search.find(within([one], [possible]), goals))) {
      const goalsOn = (way: Way, own = checksOf(way).find((check) => check.stage === stage)): Goal[] => [
        ...(own
          ? goals.map((goal, index) => ({ ...goal, leg: own.leg, limits: index === 0 ? [seen] : undefined }))
          : []),
        ...checksOf(way).flatMap((check) => {
          if (check === own) return [];
          if (check.firewall.id === filter.firewall.id) return { ...letThrough(check.stage, shift), leg: check.leg };
          return isStopped ? [] : passing([check]);
        }),
      ];
      const isOpen = (way: Way): boolean => isStopped || hasRoute(way);
      const mayPass = (way: Way): boolean => isOpen(way) && search.find([way.region], goalsOn(way)) !== undefined;
      const ways = waysThrough(world, { firewall: filter.firewall, stage, at }, seen, traffic, {
        isSource,
        mayPass,
        skipsVacant: !takesVacant,
      });
      for (const [way, check] of ways) {
        if (search.undecided) return;
        const sieve = world.layout === other.layout ? undefined : deliveredAnyway(other, way, check);
        const regions = tripsWithin(way, question.limits);
        const trip = isOpen(way) && search.findBest(regions, goalsOn(way, check), sieve);
        if (!trip || (isStopped && passageOn(way, trip))) continue;
        const packet = packetAt(trip, check.leg);
        const isCertain =
          isSurelyDenied(filter[otherSide].slice(at, at + 1), packet, shift) &&
          (isStopped
            ? verdictOn([stage], packet) === 'allow'
            : isSurelyDelivered(world, way, trip) && (shift === 'allowed' || !mayBeDelivered(other, way, trip)));
        yield { way, trip, isCertain, check, changed };
      }
    }
  }
}

/** The flows of a changed rule, exclusion or firewall, each followed along its whole path. */
export function causeOnPaths(worlds: Worlds, part: ChangedPart): Pick<Cause, 'flows' | 'shifts'> {
  const flowFor = (question: Question, search: Search): Flow | undefined => {
    const { shift } = question;
    const found = bestOf(shifted(worlds, part, question, search), ({ way, isCertain }) => isCertain && hasRoute(way));
    if (!found) return undefined;
    const { check, changed, trip } = found;
    const clause = liveDecider(part.filter, changed, packetAt(trip, check.leg), shift);
    const shown = shift === 'closed' ? stoppedIn(worlds.live, trip, search) : found;
    return flowAlong(worlds.live.catalog, shift, found, clause && { check, clause }, shown);
  };
  const flowsWith = (
    takesVacant: boolean,
    ...[wanted, opening, search]: Parameters<Cause['flows']>
  ): [FlowKind, Flow][] => {
    const ask = (kind: FlowKind, question: Question): Flow | undefined =>
      wanted.includes(kind) ? flowFor({ ...question, takesVacant }, search) : undefined;
    const inbound = ask('inbound', { shift: opening, from: 'outside' });
    const stopped = inbound ? undefined : ask('stopped', { shift: opening, from: 'outside', isStopped: true });
    // Of a gateway that now lets the outside in, it would say little more that it lets its neighbours in too.
    const isTold = inbound && part.filter.firewall.kind === 'gateway';
    const opened =
      (isTold ? undefined : ask('opened', { shift: opening, from: 'inside' })) ??
      ((inbound ?? stopped) ? undefined : ask('opened', { shift: opening, from: 'inside', isStopped: true }));
    const closed = ask('closed', { shift: 'closed', from: 'anyone' });
    return Object.entries({ inbound, stopped, opened, closed }).filter(([, flow]) => flow) as [FlowKind, Flow][];
  };
  return {
    flows(...question) {
      const flows = flowsWith(false, ...question);
      // A gateway's rule is about addresses, so it matters even while no workload is known at any of them.
      return flows.length === 0 && part.filter.firewall.kind === 'gateway' ? flowsWith(true, ...question) : flows;
    },
    // What opens counts even where another firewall still stops it, as it does among the flows.
    shifts: (shift, limits, search) =>
      !shifted(worlds, part, { shift, from: 'anyone', limits }, search).next().done ||
      (shift === 'opened' &&
        !shifted(worlds, part, { shift, from: 'anyone', isStopped: true, limits }, search).next().done),
  };
}
