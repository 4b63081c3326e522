import { unique } from '../collections.ts';
import type { Change, Drift } from '../drift/types.ts';
import { nounOf } from '../estate/object-type.ts';
import { capitalize, listSome } from '../text.ts';

const LONGEST_VALUE = 40;

/** `changes` are the drift's, with secrets already hidden. */
export function titleOf(
  { kind, type, live, expected }: Drift,
  changes: readonly Change[],
  parentName?: string,
): string {
  const subject = `${capitalize(nounOf(type))} ${(live ?? expected)?.name}`;
  if (kind === 'missing') return `${subject} is missing`;
  if (kind === 'unmanaged') return `${subject}${parentName ? ` in ${parentName}` : ''} is not in Terraform`;
  if (!live) return `${subject} was removed from ${parentName}`;
  if (!expected) return `${subject} was added to ${parentName}`;
  if (changes.every(({ field }) => !field)) return `${subject} has moved within ${parentName}`;

  const fields = unique(changes.map(({ field }) => field ?? 'order'));
  const [now, before] = [brief(changes[0]?.actual), brief(changes[0]?.expected)];
  const isWholeField = changes.length === 1 && changes[0]?.attribute.endsWith(fields[0] ?? '');
  return isWholeField && now && before && now !== before
    ? `${subject}: ${fields[0]} is now ${now}, not ${before}`
    : `${subject}: ${listSome(fields)} changed`;
}

function brief(value: unknown): string | undefined {
  const items = [value].flat();
  const text = items.some((item) => typeof item === 'object') ? '' : items.join(', ');
  return text.length <= LONGEST_VALUE ? text : undefined;
}
