import { cached } from '../../collections.ts';
import type { Estate } from '../../estate/estate.ts';
import type { LiveObject, ObjectRef, Value } from '../../estate/form.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { leavesIn, mapLeaves } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { HIDDEN, type Secrets } from '../secrets.ts';
import { sensitiveValues } from '../sensitive.ts';
import { hashIn, idHash, maskedId } from '../without-secrets.ts';

/** Takes the secrets out of objects that are stored, and puts them back from the live estate when they are read again. */
export class Vault {
  readonly #secrets: Secrets;
  readonly #estate: Estate;
  readonly #types: ReadonlyMap<string, ObjectType>;
  readonly #secretFields = new Map<string, string[]>();
  #keys?: Set<string>;
  #keysByHash?: Map<string, string>;

  constructor(secrets: Secrets, estate: Estate, types: readonly ObjectType[]) {
    this.#secrets = secrets;
    this.#estate = estate;
    this.#types = new Map(types.map((type) => [type.name, type]));
  }

  /** `owner` is the resource that manages it, whose own sensitive values are hidden however short they are. */
  seal(object: LiveObject, owner?: ResourceInstance): LiveObject {
    const secretFields = this.#secretFieldsOf(object);
    if (this.#secrets.isEmpty && secretFields.length === 0 && !owner?.sensitive.length) return object;
    const own = new Set(owner && sensitiveValues(owner).map((value) => value.toLowerCase()));
    const { type, form, ...identity } = object;
    const sealed = mapLeaves(form, (value, key) => {
      const isOwnSecret = value !== '' && own.has(`${value}`.toLowerCase());
      // Another object's key keeps its hash, so that the reference can still be followed.
      return isOwnSecret && !this.#liveKeys().has(`${value}`) ? HIDDEN : this.#sealLeaf(value, key);
    });
    return {
      ...mapLeaves(identity, (value, key) => (key === 'type' ? value : this.#sealLeaf(value, key))),
      ...this.sealRef(object),
      form: { ...sealed, ...Object.fromEntries(secretFields.map((field) => [field, HIDDEN])) },
    };
  }

  sealRef({ type, key }: ObjectRef): ObjectRef {
    return { type, key: maskedId(key, this.#secrets) };
  }

  openRef({ type, key }: ObjectRef): ObjectRef {
    return { type, key: this.#openKey(key) };
  }

  /**
   * A hidden value is taken to be the secret that the live object has in its place. One that has none stays hidden,
   * and so may be anything. A field that the table has gained since is taken to be unchanged.
   */
  open(stored: LiveObject, hasLeftState = false): LiveObject {
    const keyed = mapLeaves(stored, (value) => (typeof value === 'string' ? this.#openKey(value) : value));
    const live = this.#estate.at(keyed);
    if (!live) return { ...keyed, form: { ...this.#types.get(keyed.type)?.blank, ...keyed.form } };
    const form: Record<string, Value> = { ...live.form };
    const secretFields = this.#secretFieldsOf(live);
    for (const [field, value] of Object.entries(keyed.form)) {
      if (!(field in form) || secretFields.includes(field)) continue;
      form[field] = this.#refilled(value, form[field] ?? null, hasLeftState);
    }
    const [id, name] = (['id', 'name'] as const).map((key) => (keyed[key].includes(HIDDEN) ? live[key] : keyed[key]));
    return { ...keyed, id: id as string, name: name as string, form };
  }

  /** Once a resource has left state, nothing marks its values, so as many new values as were hidden are those. */
  #refilled(stored: Value, live: Value, hasLeftState: boolean): Value {
    const isHidden = (leaf: unknown): boolean => typeof leaf === 'string' && leaf.includes(HIDDEN);
    const leaves = leavesIn(stored);
    const hidden = leaves.filter(isHidden);
    if (hidden.length === 0) return stored;
    const shown = new Set(leaves);
    const unseen = leavesIn(live).filter((leaf) => !shown.has(leaf));
    const isSecret = (leaf: unknown): boolean => this.#sealLeaf(leaf, 'port') !== leaf || this.#secrets.has(`${leaf}`);
    const values = hasLeftState && unseen.length === hidden.length ? unseen : unseen.filter(isSecret);
    return mapLeaves(stored, (leaf) => (isHidden(leaf) && values.length > 0 ? values.shift() : leaf));
  }

  #sealLeaf(value: unknown, key: string): unknown {
    const isPort = /port/i.test(key);
    if (typeof value === 'number') return isPort && this.#secrets.hasPort(value) ? HIDDEN : value;
    if (typeof value !== 'string') return value;
    const masked = this.#secrets.mask(isPort ? this.#secrets.maskPorts(value) : value);
    return masked !== value && this.#liveKeys().has(value) ? maskedId(value, this.#secrets) : masked;
  }

  /** By its hash, since the secret in it may no longer be in any state. */
  #openKey(text: string): string {
    const hash = hashIn(text);
    if (!hash) return text;
    this.#keysByHash ??= new Map([...this.#liveKeys()].map((key) => [idHash(key), key]));
    const key = this.#keysByHash.get(hash);
    return key?.startsWith(text.slice(0, text.indexOf(HIDDEN))) ? key : text;
  }

  #liveKeys(): Set<string> {
    this.#keys ??= new Set([...this.#types.values()].flatMap((type) => this.#estate.all(type).map(({ key }) => key)));
    return this.#keys;
  }

  #secretFieldsOf({ type }: ObjectRef): string[] {
    return cached(this.#secretFields, type, () =>
      Object.entries(this.#types.get(type)?.fields ?? {}).flatMap(([name, { secret }]) => (secret ? name : [])),
    );
  }
}
