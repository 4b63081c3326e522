import { describeError } from '../../../errors.ts';
import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import type { Identity, Scope, Snapshot } from '../../../estate/snapshot.ts';
import { hasStatus } from '../../../http/failure.ts';
import type { QueryRecord, VcdClient } from '../client.ts';
import { type UrnType, urnIn } from '../ids.ts';

export interface Reader {
  client: VcdClient;
  snapshot: Snapshot;
  /** The attributes of the managed resources of these types. */
  managed(...types: string[]): Attributes[];
  isInOrg(attributes: Attributes): boolean;
}

/** A deleted object answers 403, just as one that the role may not see. */
export function isRefusal(error: unknown): boolean {
  return hasStatus(error, 403, 404);
}

/** For a read that has another way to the same facts. */
export function unlessRefused<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error: unknown) => {
    if (isRefusal(error)) return undefined;
    throw error;
  });
}

/**
 * Reads what no state names, and a tenant's role may well lack the right to see. A refusal is a warning, as when a list
 * leaves such things out. Any other failure leaves `scope` unread.
 */
export async function readIfAllowed<T>(
  { snapshot }: Reader,
  what: string,
  scope: Scope,
  read: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    const message = `Could not read ${what}: ${describeError(error)}`;
    if (isRefusal(error)) snapshot.warnings.push(message);
    else snapshot.couldNotRead(scope, message);
    return undefined;
  }
}

/** Adds an object even when its values cannot be read, so that a state that has only its name still finds it. */
export function addListed({ snapshot }: Reader, type: ObjectType, raw: Attributes, identity: Identity): void {
  if (!snapshot.add(type, raw, identity)) snapshot.add(type, { vdc: raw.vdc }, identity);
}

export function byUrn(type: UrnType, records: readonly QueryRecord[] = []): Map<string, QueryRecord> {
  return new Map(records.map((record) => [urnIn(type, record['@href']) ?? record['@href'], record]));
}

/** Whether state may mean this object, by URN, href or name. */
export function namedBy(type: UrnType, resources: readonly Attributes[]): (key: string, name: string) => boolean {
  const known = new Set(resources.flatMap(({ id, href, name }) => urnIn(type, id) ?? [urnIn(type, href), name ?? id]));
  return (key, name) => known.has(key) || known.has(name);
}
