import { type Box, covers, holds, largestIn, without } from './box.ts';
import { type Clause, compareClauses, ruleOf } from './clause.ts';
import type { Search } from './search.ts';
import type { Stage } from './stage.ts';

export function isOwnAllow(clause: Clause): boolean {
  return clause.kind === 'rule' && clause.action === 'allow' && !ruleOf(clause)?.role;
}

/**
 * Allow rules that together match all of `region` before a rule denies all of it, in their order. Narrower denies
 * above them make no difference: what those leave out is still allowed by default. `boxesOf` says what a rule counts as
 * matching, which is nothing for one that is not to be used.
 */
export function allowsCovering(
  stage: Stage,
  region: Box,
  boxesOf: (clause: Clause) => readonly Box[],
  search: Search,
): Clause[] | undefined {
  const cover = new Set<Clause>();
  const pending = [region];
  for (let piece = pending.pop(); piece; piece = pending.pop()) {
    if (!search.step()) return undefined;
    const packet = search.sample(piece);
    if (!packet) continue;
    const { hits } = stage.read(packet);
    const backstop = hits.find(({ clause, box, isSure }) => isSure && clause.action === 'deny' && covers(box, region));
    const allows = hits
      .map(({ clause }) => clause)
      .filter(isOwnAllow)
      .filter((clause) => !backstop || !stage.alwaysStops(backstop.clause, clause))
      .flatMap((clause) =>
        boxesOf(clause)
          .filter((box) => holds(box, packet))
          .map((box) => ({ clause, box })),
      );
    const largest = largestIn(piece, allows);
    if (!largest) return undefined;
    cover.add(largest.clause);
    pending.push(...without(piece, largest.box));
  }
  return cover.size > 0 ? [...cover].sort(compareClauses) : undefined;
}
