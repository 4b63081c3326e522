import type { ObjectType } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { unmodelledObject } from '../types/unmodelled.ts';

/**
 * Reads something that can overrule the policies, such as a switch. A failure is a problem, and also leaves every
 * verdict of the distributed firewall "may", where the other checks can still run.
 */
export function readOrDoubt<T>(
  snapshot: Snapshot,
  what: string,
  types: readonly ObjectType[],
  read: () => Promise<T>,
): Promise<T | undefined> {
  return snapshot.attempt(what, { types }, () =>
    read().catch((error) => {
      snapshot.add(unmodelledObject, { firewall: DISTRIBUTED_FIREWALL }, { key: what, name: `${what} (unread)` });
      throw error;
    }),
  );
}
