import { cached, groupBy } from '../collections.ts';
import type { ResourceInstance } from './types.ts';

type Index = Map<unknown, ResourceInstance[]>;

const indexes = new WeakMap<readonly ResourceInstance[], Map<string, Index>>();

/** Those of `instances` whose attribute has this value. Each list is indexed once, so a claim can afford to ask. */
export function instancesWith(
  instances: readonly ResourceInstance[],
  attribute: string,
  value: unknown,
): ResourceInstance[] {
  const byAttribute = cached(indexes, instances, () => new Map<string, Index>());
  const index = cached(byAttribute, attribute, () => groupBy(instances, ({ attributes }) => attributes[attribute]));
  return value ? (index.get(value) ?? []) : [];
}
