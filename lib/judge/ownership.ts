import type { ObjectRef } from '../estate/form.ts';
import type { ResourceInstance } from '../state/types.ts';
import type { JudgeContext } from './context.ts';

/** Finds the resource that declares an object. One that was slipped into a managed parent is still nobody's. */
export function declarers({ comparison, estate }: JudgeContext): (object: ObjectRef) => ResourceInstance | undefined {
  const added = new Set(comparison.drifts.flatMap(({ live, expected }) => (expected ? [] : live)));
  return (object) => (added.has(estate.at(object)) ? undefined : comparison.ownersOf(object)[0]);
}
