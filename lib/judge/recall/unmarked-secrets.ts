import type { LiveObject } from '../../estate/form.ts';
import { leavesIn } from '../../json.ts';
import type { Reading } from '../reading.ts';
import { HIDDEN, Secrets } from '../secrets.ts';
import { parseEntry } from './estate-record.ts';
import type { EstateRecord } from './memory.ts';
import { Vault } from './vault.ts';

/**
 * A state that cannot be read marks nothing as sensitive. But the last run hid its values, so whatever its objects now
 * hold in those places is hidden again.
 */
export function unmarkedSecrets(earlier: EstateRecord | undefined, { live, states, stateProblems }: Reading): string[] {
  if (!earlier || stateProblems.length === 0) return [];
  const read = new Set(states.map(({ uri }) => uri));
  const vault = new Vault(new Secrets([]), live.estate, live.platform.objectTypes);
  return earlier.lines
    .filter((line) => line.includes(HIDDEN))
    .map(parseEntry)
    .flatMap(({ object, owner }) => {
      const now = owner && !read.has(owner.state) && live.estate.at(vault.openRef(object));
      return now ? valuesHiddenIn(object, now) : [];
    });
}

function valuesHiddenIn(stored: LiveObject, now: LiveObject): string[] {
  return Object.entries(stored.form).flatMap(([field, value]) => {
    const shown = new Set(leavesIn(value).map(String));
    if (![...shown].some((leaf) => leaf.includes(HIDDEN))) return [];
    return leavesIn(now.form[field] ?? []).flatMap((leaf) => (shown.has(`${leaf}`) ? [] : `${leaf}`));
  });
}
