import { closest, distance } from 'fastest-levenshtein';
import { listSome } from '../text.ts';

/** What to say after a name that is not among `known`: the one that was probably meant, or else the choice. */
export function nearest(name: string, known: readonly string[]): string {
  const typed = name.toLowerCase();
  const best = closest(typed, known) as string | undefined;
  const isTypo = best !== undefined && distance(typed, best) <= Math.max(2, name.length / 3);
  const longer = known.filter((each) => typed.length > 2 && each.includes(typed));
  // "port-group" is two letters from "host-group", and is far more likely short for "distributed-port-group".
  const shortFor = longer.filter((each) => each.endsWith(`-${typed}`));
  const meant = (shortFor.length > 0 ? shortFor : isTypo ? [best] : longer).slice(0, 3);
  if (meant.length > 0) return `Did you mean ${meant.join(' or ')}?`;
  return known.length > 0 ? `There are ${listSome(known.toSorted(), 12)}.` : 'There are none.';
}
