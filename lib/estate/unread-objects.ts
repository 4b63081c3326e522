import { append } from '../collections.ts';
import { type ObjectRef, refId } from './form.ts';
import type { ObjectType } from './object-type.ts';
import { covers, type Scope } from './snapshot.ts';

/** Answers which objects a snapshot's failed reads leave unknown. */
export class UnreadObjects {
  /** Something failed on which a resource or a default check may rest. */
  readonly isEssential: boolean;
  readonly #types = new Set<string>();
  readonly #objects = new Set<string>();
  readonly #wider = new Map<string, Scope[]>();

  constructor(scopes: readonly Scope[]) {
    this.isEssential = scopes.some(({ isIncidental }) => !isIncidental);
    for (const scope of scopes) {
      for (const { name } of scope.types) {
        this.#types.add(name);
        if (scope.key === undefined) append(this.#wider, name, scope);
        else this.#objects.add(refId({ type: name, key: scope.key }));
      }
    }
  }

  isFullyRead({ name }: ObjectType): boolean {
    return !this.#types.has(name);
  }

  /** This very object could not be read whole, so even what is there of it proves nothing. */
  spoils(object: ObjectRef): boolean {
    return this.#objects.size > 0 && this.#objects.has(refId(object));
  }

  /** The object may exist although the snapshot lacks it. */
  mayHide(object: ObjectRef & { parent?: ObjectRef }): boolean {
    return this.spoils(object) || (this.#wider.get(object.type)?.some((scope) => covers(scope, object)) ?? false);
  }
}
