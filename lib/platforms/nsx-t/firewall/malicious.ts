import type { Estate } from '../../../estate/estate.ts';
import { type Family, formatAddressRange, parseAddressRange } from '../../../firewall/addresses.ts';
import { span, subtract, union } from '../../../firewall/ranges.ts';
import { LOCAL } from '../paths.ts';
import type { Condition } from '../types/criteria.ts';
import { space } from '../types/settings.ts';

const PUBLIC: Record<Family, string> = { 4: '1.0.0.0-223.255.255.255', 6: '2000::/3' };

/** A threat feed fills the group that has this clause, and the manager is not known to list what it holds. */
export function isMalicious(clause: readonly Condition[]): boolean {
  return clause.some(({ member_type, value }) => member_type === 'IPAddress' && value === 'MALICIOUS_IP');
}

/** The addresses that such a feed may hold. */
export function outsideAddresses(estate: Estate): string[] {
  const internal = estate.get(space, LOCAL)?.form.internal ?? [];
  return ([4, 6] as const).flatMap((family) => {
    const setOf = (texts: readonly string[]): readonly bigint[] =>
      union(
        texts
          .map(parseAddressRange)
          .flatMap((range) => (range?.family === family ? [span(range.first, range.last)] : [])),
      );
    const edges = subtract(setOf([PUBLIC[family]]), setOf(internal));
    return edges.flatMap((first, at) =>
      at % 2 === 0 ? formatAddressRange({ family, first, last: (edges[at + 1] as bigint) - 1n }) : [],
    );
  });
}
