import type { Form, LiveObject } from '../../../estate/form.ts';
import type { Attributes, FormOf, ObjectType } from '../../../estate/object-type.ts';
import type { Identity, Scope, Snapshot } from '../../../estate/snapshot.ts';
import { hasStatus, ifThere } from '../../../http/failure.ts';
import type { QueryRecord, VcdClient } from '../client.ts';
import { type UrnType, urnIn } from '../ids.ts';
import { unmodelled } from '../types/unmodelled.ts';

export interface Reader {
  client: VcdClient;
  snapshot: Snapshot;
  /** The attributes of the managed resources of these types. */
  managed(...types: string[]): Attributes[];
  /** The ids of those that are in the target's organization. */
  managedIds(...types: string[]): string[];
  isInOrg(attributes: Attributes): boolean;
  /** The login is the provider's, to the `System` organization. */
  isProvider: boolean;
}

/** A deleted object answers 403, just as one that the role may not see. */
const REFUSALS = [403, 404];

/** For a read that has another way to the same facts. */
export function unlessRefused<T>(reading: Promise<T>): Promise<T | undefined> {
  return ifThere(reading, REFUSALS);
}

type Read = <T>(reader: Reader, what: string, scope: Scope, read: () => Promise<T>) => Promise<T | undefined>;

/** A read that only warns on these statuses. Any other failure leaves `scope` unread. */
function warningOn(statuses: readonly number[]): Read {
  return ({ snapshot }, what, scope, read) =>
    snapshot.attempt(what, scope, () =>
      read().catch((error: unknown) => {
        if (!hasStatus(error, ...statuses)) throw error;
        return snapshot.optional(what, () => Promise.reject(error));
      }),
    );
}

/** For detail that a role may lack the right to see. What rests on it is then "may". */
export const readIfAllowed: Read = warningOn(REFUSALS);

/** For a list that not every server has. A refusal is a problem, since the list could hold anything made by hand. */
export const readIfOffered: Read = warningOn([404]);

/** Adds an object even when its values cannot be read, so that a state that has only its name still finds it. */
export function addListed<F extends Form>(
  { snapshot }: Reader,
  type: ObjectType<F>,
  raw: Attributes,
  identity: Identity,
): LiveObject<F> | undefined {
  const live = snapshot.add(type, raw, identity);
  if (!live) snapshot.add(type, { vdc: raw.vdc }, identity);
  return live;
}

export function byUrn(type: UrnType, records: readonly QueryRecord[] = []): Map<string, QueryRecord> {
  return new Map(records.map((record) => [urnIn(type, record['@href']) ?? record['@href'], record]));
}

/** Whether state may mean this object, by URN, href or name. */
export function namedBy(type: UrnType, resources: readonly Attributes[]): (key: string, name: string) => boolean {
  const known = new Set(resources.flatMap(({ id, href, name }) => urnIn(type, id) ?? [urnIn(type, href), name ?? id]));
  return (key, name) => known.has(key) || known.has(name);
}

/** The ids that rules name: live ones with the name that they give, and state's, to tell what an undo would do. */
export interface Named {
  live: Map<string, string>;
  recorded: string[];
}

export interface Lead {
  type: ObjectType;
  key: string;
  /** Completes "Could not read …". */
  what: string;
  /** A refusal is then a problem, and not a warning. */
  isNeeded: boolean;
  /** Every list was read, and nothing on the platform has or names it. A refusal then means that it is gone. */
  isUnheardOf: boolean;
}

/** Reads one object that a list, a rule or a state leads to. */
export function readById<T>(reader: Reader, lead: Lead, read: () => Promise<T>): Promise<T | undefined> {
  const { type, key, what, isNeeded, isUnheardOf } = lead;
  const scope = { types: [type], key };
  if (isUnheardOf) return reader.snapshot.attempt(what, scope, () => unlessRefused(read()));
  return isNeeded ? reader.snapshot.attempt(what, scope, read) : readIfAllowed(reader, what, scope, read);
}

/** Notes something that may change the verdicts of a firewall. `name` reads as in "… may allow it". */
export function notice(
  { snapshot }: Reader,
  key: string,
  name: string,
  reach: Partial<FormOf<typeof unmodelled>>,
): void {
  snapshot.add(unmodelled, reach, { key, name });
}
