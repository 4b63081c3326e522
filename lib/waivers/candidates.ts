import { append, cached } from '../collections.ts';
import type { Finding } from '../findings/schema.ts';
import { fixedEndsOf } from '../glob.ts';
import type { Waiver } from './schema.ts';

/** Waivers filed under a fixed piece of one selector, such as the first 20 characters of `address`. */
interface Shelf {
  pieceOf(finding: Finding): string | undefined;
  byPiece: Map<string | undefined, Waiver[]>;
}

const shelvesOf = new WeakMap<readonly Waiver[], Shelf[]>();

/** The few waivers that could select a finding. Trying thousands on each of thousands of findings takes minutes. */
export function candidatesFor(finding: Finding, waivers: readonly Waiver[]): Waiver[] {
  const shelves = cached(shelvesOf, waivers, () => shelve(waivers));
  return shelves.flatMap(({ pieceOf, byPiece }) => byPiece.get(pieceOf(finding)) ?? []);
}

function shelve(waivers: readonly Waiver[]): Shelf[] {
  const shelves = new Map<string, Shelf>();
  for (const waiver of waivers) {
    const { name, piece, pieceOf } = placeOf(waiver);
    append(cached(shelves, name, () => ({ pieceOf, byPiece: new Map() })).byPiece, piece, waiver);
  }
  return [...shelves.values()];
}

function placeOf(waiver: Waiver): { name: string; piece: string | undefined; pieceOf: Shelf['pieceOf'] } {
  if (waiver.finding) return { name: 'finding', piece: waiver.finding, pieceOf: ({ id }) => id };
  const key = waiver.address ? 'address' : 'state';
  const { start, end } = fixedEndsOf(waiver[key] ?? '');
  const endsOf = (text = ''): string => `${text.slice(0, start.length)} ${text.slice(text.length - end.length)}`;
  return {
    name: `${key} ${start.length} ${end.length}`,
    piece: `${start} ${end}`,
    pieceOf: (finding) => endsOf(finding[key]),
  };
}
