import { cached, groupBy } from '../collections.ts';
import type { Estate } from '../estate/estate.ts';
import type { LiveObject } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { digestOf } from '../findings/identity.ts';
import type { ResourceInstance } from '../state/types.ts';
import type { Secrets } from './secrets.ts';

/** Hands out Terraform addresses that neither another object nor any of the target's states has. */
export class ImportAddresses {
  readonly #estate: Estate;
  readonly #prefix: string;
  readonly #secrets: Secrets;
  readonly #taken: Set<string>;
  readonly #namesakes = new Map<ObjectType, Map<string, string[]>>();

  constructor(estate: Estate, instances: readonly ResourceInstance[], prefix: string, secrets: Secrets) {
    this.#estate = estate;
    this.#prefix = prefix;
    this.#secrets = secrets;
    this.#taken = new Set(instances.map(({ address }) => address.replace(/\[.*/, '')));
  }

  /**
   * The object's name, else its parent's name and its own, else those and a digest of its key. A label that several
   * objects could have goes to none, so that an address does not depend on which objects are imported.
   */
  take(resourceType: string, type: ObjectType, object: LiveObject): string {
    const namesakes = cached(this.#namesakes, type, () =>
      groupBy(
        this.#estate.all(type).flatMap((each) => this.#labelsOf(each)),
        String,
      ),
    );
    const labels = this.#labelsOf(object);
    const plain = labels.find(
      (label) => namesakes.get(label)?.length === 1 && !this.#taken.has(`${resourceType}.${label}`),
    );
    let address = `${resourceType}.${plain ?? `${labels.at(-1)}_${digestOf([this.#prefix, object.key])}`}`;
    while (this.#taken.has(address)) address += '_';
    this.#taken.add(address);
    return address;
  }

  #labelsOf({ type, name, parent }: LiveObject): string[] {
    const own = /[a-z\d]/i.test(name) ? name : type;
    const holder = parent && this.#estate.at(parent)?.name;
    // A secret must be masked while it is still spelled as state has it.
    return (holder ? [own, `${holder} ${own}`] : [own]).map((words) =>
      labelOf(`${this.#prefix} ${this.#secrets.mask(words)}`),
    );
  }
}

function labelOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z\d]+/g) ?? [];
  return words.join('_').replace(/^(?=\d)/, '_');
}
