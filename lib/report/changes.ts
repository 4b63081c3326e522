import { groupBy } from '../collections.ts';
import type { EstateChange } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import { listSome, plural } from '../text.ts';

/** With more harmless changes than this, a reader would lose the others among them. */
const MOST_HARMLESS = 5;

export interface SortedChanges {
  /** Worst first, and of equals, those that touch traffic. */
  shown: EstateChange[];
  /** The rest, as a line for each kind: "prod-nsx: create 40 of type group (a, b, c and 37 more)". */
  folded: string[];
}

export function sortChanges(changes: readonly EstateChange[], all = false): SortedChanges {
  const sorted = changes.toSorted(
    (a, b) => compareSeverity(a.severity, b.severity) || Number(isHarmless(a)) - Number(isHarmless(b)),
  );
  const harmless = sorted.filter(isHarmless);
  if (all || harmless.length <= MOST_HARMLESS) return { shown: sorted, folded: [] };
  const kinds = groupBy(harmless, ({ target, action, object }) => JSON.stringify([target, action, object.type]));
  return { shown: sorted.filter((change) => !isHarmless(change)), folded: [...kinds.values()].map(kindText) };
}

function isHarmless({ severity, flows }: EstateChange): boolean {
  return severity === 'info' && flows.length === 0;
}

function kindText(alike: readonly EstateChange[]): string {
  const { target, action, object } = alike[0] as EstateChange;
  const names = alike.map((change) => change.object.name);
  return `${target}: ${action} ${alike.length} of type ${object.type} (${listSome(names)})`;
}

/** "3 changes between A and B; 1 opened traffic; 2 closed traffic." */
export function changesText(changes: readonly EstateChange[], period: string): string {
  if (changes.length === 0) return `Nothing changed ${period}.`;
  const having = (effect: string): number =>
    changes.filter(({ flows }) => flows.some((flow) => flow.effect === effect)).length;
  const [opening, closing] = [having('opened'), having('closed')];
  const effects = [opening > 0 && `${opening} opened traffic`, closing > 0 && `${closing} closed traffic`];
  return [`${plural(changes.length, 'change')} ${period}`, ...effects.filter(Boolean)].join('; ').concat('.');
}
