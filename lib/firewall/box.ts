import { groupBy, unique } from '../collections.ts';
import {
  contains,
  EVERYTHING,
  has,
  intersect,
  overlaps,
  type Ranges,
  sizeOf,
  span,
  subtract,
  union,
} from './ranges.ts';

/** A point on each of four lines: see endpoint-line.ts and service-line.ts. */
export interface Packet {
  from: bigint;
  to: bigint;
  service: bigint;
  sourcePort: bigint;
}

/** Every packet whose four points lie in these four sets. */
export type Box = { readonly [Side in keyof Packet]: Ranges };

export const SIDES = ['from', 'to', 'service', 'sourcePort'] as const;

export function box(sides: Partial<Box>): Box {
  const { from = EVERYTHING, to = EVERYTHING, service = EVERYTHING, sourcePort = EVERYTHING } = sides;
  return { from, to, service, sourcePort };
}

export function isFilled({ from, to, service, sourcePort }: Box): boolean {
  return from.length > 0 && to.length > 0 && service.length > 0 && sourcePort.length > 0;
}

export function holds({ from, to, service, sourcePort }: Box, packet: Packet): boolean {
  return (
    has(service, packet.service) && has(to, packet.to) && has(from, packet.from) && has(sourcePort, packet.sourcePort)
  );
}

export function meets(a: Box, b: Box): boolean {
  return (
    overlaps(a.service, b.service) &&
    overlaps(a.to, b.to) &&
    overlaps(a.from, b.from) &&
    overlaps(a.sourcePort, b.sourcePort)
  );
}

export function covers(outer: Box, inner: Box): boolean {
  return SIDES.every((side) => contains(outer[side], inner[side]));
}

export function common(a: Box, b: Box): Box {
  return {
    from: intersect(a.from, b.from),
    to: intersect(a.to, b.to),
    service: intersect(a.service, b.service),
    sourcePort: intersect(a.sourcePort, b.sourcePort),
  };
}

/** What is left of `whole`, as at most four boxes that share no packet. */
export function without(whole: Box, hole: Box): Box[] {
  if (!meets(whole, hole)) return [whole];
  const pieces: Box[] = [];
  let core = whole;
  for (const side of SIDES) {
    const rest = subtract(core[side], hole[side]);
    if (rest.length === 0) continue;
    pieces.push({ ...core, [side]: rest });
    core = { ...core, [side]: intersect(core[side], hole[side]) };
  }
  return pieces;
}

/** The packets that are in both lists, in the order of the first. */
export function within(boxes: readonly Box[], limits: readonly Box[]): Box[] {
  const shared: Box[] = [];
  for (const one of boxes) for (const limit of limits) if (meets(one, limit)) shared.push(common(one, limit));
  return shared;
}

export function except(boxes: readonly Box[], holes: readonly Box[]): readonly Box[] {
  return holes.reduce<readonly Box[]>((left, hole) => left.flatMap((one) => without(one, hole)), boxes);
}

/** The box of one packet. */
export function boxOf({ from, to, service, sourcePort }: Packet): Box {
  return { from: span(from), to: span(to), service: span(service), sourcePort: span(sourcePort) };
}

/** The smallest box that holds them all. */
export function boxAround(boxes: readonly Box[]): Box {
  const all = (side: keyof Box): Ranges => union(unique(boxes.map((one) => one[side])));
  return { from: all('from'), to: all('to'), service: all('service'), sourcePort: all('sourcePort') };
}

/** The same packets in fewer boxes: those that differ on only one side become one. */
export function merged(boxes: readonly Box[]): readonly Box[] {
  if (boxes.length <= 1) return boxes;
  const fewer = SIDES.reduce((left, side) => {
    const otherSides = (one: Box): string => SIDES.map((other) => (other === side ? '' : one[other].join())).join(' ');
    return [...groupBy(left, otherSides).values()].map(boxAround);
  }, boxes);
  return fewer.length < boxes.length ? merged(fewer) : fewer;
}

/** `whole` narrowed on one side so that it keeps clear of `hole`, and still holds a packet that is not in the hole. */
export function clearOf(whole: Box, hole: Box, packet: Packet): Box {
  if (!meets(whole, hole)) return whole;
  const side = (['service', 'to', 'sourcePort', 'from'] as const).find((one) => !has(hole[one], packet[one]));
  return side ? { ...whole, [side]: subtract(whole[side], hole[side]) } : whole;
}

/** The candidate that covers most sides of `whole`, then most of its packets; of equals, the first. */
export function largestIn<T extends { box: Box }>(whole: Box, candidates: readonly T[]): T | undefined {
  const sides = ({ box }: T): number => SIDES.filter((side) => contains(box[side], whole[side])).length;
  const packets = ({ box }: T): number =>
    SIDES.reduce((volume, side) => volume * sizeOf(intersect(whole[side], box[side])), 1);
  return highest(highest(candidates, sides), packets)[0];
}

function highest<T>(items: readonly T[], scoreOf: (item: T) => number): readonly T[] {
  if (items.length <= 1) return items;
  const scores = items.map(scoreOf);
  const top = scores.reduce((a, b) => Math.max(a, b));
  return items.filter((_, at) => scores[at] === top);
}
