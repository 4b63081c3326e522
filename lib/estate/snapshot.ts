import { cached } from '../collections.ts';
import { DriftwallError, describeError } from '../errors.ts';
import { type ChangedBy, type Form, type LiveObject, type ObjectRef, refId } from './form.ts';
import { type Attributes, liveForm, nounOf, type ObjectType } from './object-type.ts';

/** Which objects a failed read leaves unknown: all of these types, unless `key`, `under` or `parent` narrows them. */
export interface Scope {
  types: readonly ObjectType[];
  key?: string;
  /** Where keys are paths: only those below this one. */
  under?: string;
  parent?: ObjectRef;
  /** No resource and no default check rests on it, so it is a warning. A check that needs its types is still undecided. */
  isIncidental?: boolean;
}

/** Something that could not be read. It is a problem unless incidental, and nothing within it is ever missing. */
export interface Unread extends Scope {
  message: string;
}

export type Identity = Pick<LiveObject, 'key' | 'name'> & Partial<Omit<LiveObject, 'type' | 'form'>>;

/** Collects what a platform reads, and what it could not. */
export class Snapshot {
  readonly objects: LiveObject[] = [];
  readonly unread: Unread[] = [];
  readonly warnings: string[] = [];
  /** Who deleted an object, by `refId`, where the platform remembers. */
  readonly removedBy = new Map<string, ChangedBy>();
  /** How many packets or sessions each rule has matched, by `refId`. Read only for a target with `hitCounts`. */
  readonly hits = new Map<string, number>();
  /** What may decide traffic here although driftwall does not model it, such as "Calico network policies". */
  readonly unmodelled: string[] = [];
  readonly #keysByType = new Map<string, Set<string>>();
  #removals = 0;

  /** Grows with every change, so that what was worked out from the snapshot can be known to hold still. */
  get revision(): number {
    return (
      this.objects.length +
      this.unread.length +
      this.warnings.length +
      this.removedBy.size +
      this.hits.size +
      2 * this.#removals
    );
  }

  /** Takes back an object that proved not to be there. */
  remove(object: LiveObject): void {
    this.objects.splice(this.objects.indexOf(object), 1);
    this.#removals++;
  }

  /** Reduces one object of a reply to normal form. An odd object costs only itself. `id` defaults to the key. */
  add<F extends Form>(type: ObjectType<F>, raw: Attributes, identity: Identity): LiveObject<F> | undefined {
    try {
      const object = { id: identity.key, ...identity, type: type.name, form: liveForm(type, raw) };
      // A second object under one key would hide the first.
      const keys = cached(this.#keysByType, type.name, () => new Set<string>());
      if (keys.has(object.key)) throw new DriftwallError('the platform listed it twice');
      keys.add(object.key);
      this.objects.push(object);
      return object;
    } catch (error) {
      const what = `${nounOf(type)} ${identity.name} (${identity.id ?? identity.key})`;
      this.couldNotRead({ types: [type], key: identity.key }, `Could not read ${what}: ${describeError(error)}`);
      return undefined;
    }
  }

  /** Controls that rest on traffic are then not assessed. A platform with a firewall model says so in that instead. */
  notModelled(name: string): void {
    this.unmodelled.push(name);
    this.warnings.push(`driftwall does not model ${name}, so verdicts that they could change are not certain.`);
  }

  couldNotRead(scope: Scope, message: string): void {
    this.unread.push({ ...scope, message });
  }

  /** Runs one read. If it fails, `scope` is unread and the other reads go on. `what` completes "Could not read …". */
  async attempt<T>(what: string, scope: Scope, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.couldNotRead(scope, `Could not read ${what}: ${describeError(error)}`);
      return undefined;
    }
  }

  /** Runs a read that only adds detail, so that its failure is a warning. */
  async optional<T>(what: string, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      this.warnings.push(`Could not read ${what}: ${describeError(error)}`);
      return undefined;
    }
  }
}

export function covers(scope: Scope, object: ObjectRef & { parent?: ObjectRef }): boolean {
  return (
    scope.types.some(({ name }) => name === object.type) &&
    (scope.key === undefined || scope.key === object.key) &&
    (scope.under === undefined || object.key.startsWith(`${scope.under}/`)) &&
    (!scope.parent || !object.parent || refId(scope.parent) === refId(object.parent))
  );
}
