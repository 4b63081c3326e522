import type { Estate } from '../../../estate/estate.ts';
import type { ObjectType } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { compareText, listSome } from '../../../text.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { redirectionRule, redirects, unmodelledObject } from '../types/unmodelled.ts';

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
      snapshot.add(
        unmodelledObject,
        { firewall: DISTRIBUTED_FIREWALL, is_unread: true },
        { key: what, name: `${what} (unread)` },
      );
      throw error;
    }),
  );
}

/** A run with no findings must still say what it could not judge. What is unread is a problem already. */
export function warnOfUnmodelled(estate: Estate, snapshot: Snapshot): void {
  const names = [
    ...estate.all(unmodelledObject).flatMap(({ name, form }) => (form.is_unread ? [] : name)),
    ...estate.all(redirectionRule).flatMap(({ name, form }) => (redirects(form) ? `redirection rule ${name}` : [])),
  ];
  if (names.length === 0) return;
  snapshot.warnings.push(
    `driftwall does not model ${listSome(names.sort(compareText))}. Verdicts that this could change are not certain.`,
  );
}
