import { groupBy } from '../../../collections.ts';
import type { ResourceInstance } from '../../../state/types.ts';

const indexes = new WeakMap<readonly ResourceInstance[], Map<unknown, ResourceInstance[]>>();

/** The `instances` whose attribute has this value. Each list is looked up by one attribute only. */
export function instancesWith(
  instances: readonly ResourceInstance[],
  attribute: string,
  value: string,
): ResourceInstance[] {
  const index = indexes.get(instances) ?? groupBy(instances, ({ attributes }) => attributes[attribute]);
  indexes.set(instances, index);
  return index.get(value) ?? [];
}
