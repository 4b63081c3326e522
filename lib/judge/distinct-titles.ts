import { groupBy } from '../collections.ts';
import { placeText } from '../findings/phrases.ts';
import type { Finding } from '../findings/schema.ts';

/** What could tell findings apart, from the easiest to read to the one that always does. */
const MARKS: readonly ((finding: Finding) => string | undefined)[] = [
  ({ place }) => place && `in ${place.name}`,
  ({ place, title }) =>
    place?.position && title.includes(place.name) ? `${place.position} of ${place.of}` : undefined,
  ({ place }) => place && placeText(place),
  ({ address }) => address,
  ({ object }) => object?.id,
  ({ state }) => state,
  ({ id }) => id,
];

/** Names repeat: one policy may hold twenty rules called "New Rule". Titles that are alike on a target gain a mark. */
export function withDistinctTitles(findings: readonly Finding[]): Finding[] {
  return [...groupBy(findings, ({ target, title }) => `${target}\n${title}`).values()].flatMap((alike) => {
    const tellsApart = (markOf: (typeof MARKS)[number]): boolean =>
      alike.every(markOf) && new Set(alike.map(markOf)).size === alike.length;
    const markOf = alike.length > 1 && MARKS.find(tellsApart);
    return markOf ? alike.map((finding) => ({ ...finding, title: `${finding.title} (${markOf(finding)})` })) : alike;
  });
}
