import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { box, holds, meets } from '../../lib/firewall/box.ts';
import { BoxIndex } from '../../lib/firewall/box-index.ts';
import { contains, EVERYTHING, has, intersect, overlaps, span, subtract, union } from '../../lib/firewall/ranges.ts';

const setsUpTo = (max, longest, minLength = 0) =>
  fc
    .array(fc.tuple(fc.nat(max), fc.nat(longest)), { minLength, maxLength: 5 })
    .map((runs) => union(runs.map(([first, more]) => span(first, first + more))));

describe('ranges', () => {
  const POINTS = Array.from({ length: 40 }, (_, point) => BigInt(point));
  const membersOf = (set) => POINTS.filter((point) => has(set, point));

  it('behave as sets of points, with one spelling for each set', () => {
    const property = fc.property(setsUpTo(30, 8), setsUpTo(30, 8), (a, b) => {
      const results = [
        [intersect(a, b), (point) => has(a, point) && has(b, point)],
        [subtract(a, b), (point) => has(a, point) && !has(b, point)],
        [union([a, b]), (point) => has(a, point) || has(b, point)],
      ];
      for (const [set, isMember] of results) {
        expect(set).toEqual(POINTS.filter((point) => isMember(point) !== isMember(point - 1n)));
      }
      expect(overlaps(a, b)).toBe(membersOf(a).some((point) => has(b, point)));
      expect(contains(a, b)).toBe(membersOf(b).every((point) => has(a, point)));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('the index of clauses', () => {
  const side = fc.oneof(fc.constant(EVERYTHING), setsUpTo(5000, 3, 1), setsUpTo(5000, 2000, 1));
  const boxes = fc.record({ from: side, to: side, service: side }).map(box);
  const point = fc.nat(5000).map(BigInt);
  const packets = fc.record({ from: point, to: point, service: point, sourcePort: point });

  it.each([40, 2500])('finds among %i what a scan finds, in the same order', (count) => {
    const clauses = fc.sample(boxes, { seed: 2, numRuns: count }).map((one, key) => ({ key, maybe: [one] }));
    const index = new BoxIndex(clauses.map((clause) => ({ clause, box: clause.maybe[0] })));
    const keysOf = (matches) => matches.map(({ clause }) => clause.key);
    const scan = (test) => clauses.filter(({ maybe: [one] }) => test(one)).map(({ key }) => key);
    const property = fc.property(packets, boxes, (packet, region) => {
      expect(keysOf(index.at(packet))).toEqual(scan((one) => holds(one, packet)));
      expect(keysOf(index.meeting(region, () => true))).toEqual(scan((one) => meets(one, region)));
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});
