import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ADDRESSES, allows, estates, managerOf, SERVICES } from './random-manager.ts';
import { asking, withoutTree } from './shop.ts';

const PAIRS = ADDRESSES.flatMap((from, a) =>
  ADDRESSES.flatMap((to, b) => (a !== b && Math.min(a, b) < 4 ? [[from, to]] : [])),
);

test('a random manager, read over HTTP, gives the verdicts of a plain walk through its rules', async () => {
  const seen = { allow: 0, deny: 0 };
  for (const [index, estate] of fc.sample(estates, { seed: 20260101, numRuns: 30, unbiased: true }).entries()) {
    const manager = managerOf(estate);
    const ask = await asking(manager, index % 10 === 0 ? withoutTree : undefined);
    for (const [place, [from, to]] of PAIRS.entries()) {
      const service = SERVICES[(index + place) % SERVICES.length];
      const verdict = allows(manager, from, to, service) ? 'allow' : 'deny';
      expect(ask(from, to, service).verdict, `estate ${index}: ${from} to ${to} on ${service}`).toBe(verdict);
      seen[verdict]++;
    }
  }
  expect(Math.min(seen.allow, seen.deny)).toBeGreaterThan(200);
}, 120_000);
