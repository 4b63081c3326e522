import { SIDES } from '../box.ts';
import { boxAt, packetAt, type Trip } from '../legs.ts';
import { contains } from '../ranges.ts';
import type { Sieve } from '../search.ts';
import { type Excuse, passageOn, sharedWith, surelyDelivered, tripOn } from './delivery.ts';
import { type Check, checksOf, type Remark, remarksOf, type Way } from './way.ts';
import { waysOf } from './ways.ts';
import type { World } from './world.ts';

function isSameRemark(a: Remark, b: Remark): boolean {
  return a.part.id === b.part.id && a.note === b.note;
}

/** A step that `way` takes too, with the same packet, turns out the same in both worlds, whatever is unknown about it. */
export function sharedSteps(way: Way, trip: Trip, changed?: Check): Excuse {
  return (step, rival, rivalTrip) => {
    if (step.kind === 'remark') return remarksOf(way, 'may').some((own) => isSameRemark(own, step));
    return checksOf(way).some((own) => {
      if (own === changed || own.firewall.id !== step.firewall.id || own.at !== step.at) return false;
      const [packet, other] = [packetAt(trip, own.leg), packetAt(rivalTrip, step.leg)];
      const isSourceKept = own.leg.from === undefined && step.leg.from === undefined;
      const [pool, otherPool] = [boxAt(way.region, own.leg).from, boxAt(rival.region, step.leg).from];
      return SIDES.every((side) => packet[side] === other[side]) && (isSourceKept || contains(otherPool, pool));
    });
  };
}

/** Whether `rival` assumes nothing that `way` does not. */
export function followsFrom(way: Way, rival: Way): boolean {
  const assumed = remarksOf(way, 'assumed');
  return remarksOf(rival, 'assumed').every((remark) => assumed.some((own) => isSameRemark(own, remark)));
}

/**
 * Rejects the trips of `way` that end up at the same place in the `other` world too. What changed rules do to the steps
 * that both worlds share is found by asking about those rules, which is what `changed` is for.
 */
export function deliveredAnyway(other: World, way: Way, changed?: Check): Sieve {
  let rivals: Way[] | undefined;
  return (trip) => {
    const isExcused = sharedSteps(way, trip, changed);
    rivals ??= [...waysOf(other, boxAt(way.region, {}))];
    for (const rival of rivals.filter((one) => followsFrom(way, one))) {
      const rivalTrip = tripOn(other, rival, trip, packetAt(trip, way.leg));
      const passage = rivalTrip && passageOn(rival, rivalTrip, isExcused);
      if (passage?.isSure) return sharedWith(way.region, way, { ...rival, region: passage.around });
    }
    return rivals.length > 1 ? surelyDelivered(other, way, trip, isExcused) : undefined;
  };
}
