import * as z from 'zod';
import { block, type Codec, listOf, text, textSet, toSet } from '../../estate/codecs.ts';
import { type Labels, labelMap } from './types/metadata.ts';

/** Requirements that must all hold, as `kubectl --selector` spells them. An empty selector matches everything. */
export type Selector = readonly string[];

const expression = block({ key: text, operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']), values: textSet });

export const selector: Codec<string[]> = block(
  { match_labels: labelMap, match_expressions: listOf(expression) },
  { match_labels: 'matchLabels', match_expressions: 'matchExpressions' },
).transform(({ match_labels, match_expressions }) =>
  toSet([...Object.entries(match_labels).map(([key, value]) => `${key}=${value}`), ...match_expressions.map(spell)]),
);

function spell({ key, operator, values }: z.output<typeof expression>): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  return operator === 'In' && values.length === 1 ? `${key}=${values}` : `${key} ${operator.toLowerCase()} (${values})`;
}

interface Requirement {
  key: string;
  values: readonly string[];
  /** `null` is an absent label. */
  accepts(value: unknown): boolean;
}

/** No label can hold a space, comma, bracket, `=` or `!`, so the spelling is never ambiguous. */
export function parseRequirement(spelled: string): Requirement {
  const [, absent, key = '', only, operator, list] =
    /^(!?)([^ =]*)(?:=(.*)| (in|notin) \((.*)\))?/s.exec(spelled) ?? [];
  const values = (only ?? list)?.split(',');
  if (!values) return { key, values: [], accepts: (value) => (value === null) === Boolean(absent) };
  return { key, values, accepts: (value) => values.includes(value as string) !== (operator === 'notin') };
}

export function matches(requirements: Selector, labels: Labels): boolean {
  return requirements
    .map(parseRequirement)
    .every(({ key, accepts }) => accepts(Object.hasOwn(labels, key) ? labels[key] : null));
}

/** The requirements that ask for one value, such as `app=web`, by their label's key. */
export function equalitiesOf(requirements: Selector): Map<string, string> {
  return new Map(
    requirements.flatMap((each) => (each.includes('=') ? [[each.slice(0, each.indexOf('=')), each]] : [])),
  );
}

/** Whether the two ask for different values of one label. Others may be disjoint too. */
export function plainlyDisjoint(a: Selector, b: Selector): boolean {
  return a.some((requirement) => {
    const prefix = requirement.slice(0, requirement.indexOf('=') + 1);
    return prefix !== '' && b.some((other) => other !== requirement && other.startsWith(prefix));
  });
}
