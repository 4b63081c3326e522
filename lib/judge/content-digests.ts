import { cached } from '../collections.ts';
import { summaryOf } from '../difference/changes.ts';
import type { LiveObject, Value } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { referencesOf } from '../estate/references.ts';
import { digestOf, digestOfJson } from '../findings/identity.ts';
import { isRecord } from '../json.ts';
import type { JudgeContext } from './context.ts';

/** An object, linked to those that it names. */
interface Node {
  object: LiveObject;
  /** Its own digest as a number, since numbers sort far faster than text. */
  digest: number;
  named?: Node[];
  /** The last walk that reached it. */
  walk: number;
}

const HEX = Buffer.from('0123456789abcdef');

/** Digests that change when an object is edited, or any object that it names, however deeply. */
export class ContentDigests {
  readonly #context: JudgeContext;
  readonly #types: ReadonlyMap<string, ObjectType>;
  readonly #nodes = new Map<LiveObject, Node>();
  readonly #digests = new Map<LiveObject, string>();
  #walks = 0;

  constructor(context: JudgeContext, types: ReadonlyMap<string, ObjectType>) {
    this.#context = context;
    this.#types = types;
  }

  of(object: LiveObject): string {
    return cached(this.#digests, object, () => digestOfJson(asJsonList(this.#reachedFrom(object).sort())));
  }

  /** Thousands of rules may name one large tree of groups, so a step of this walk must cost next to nothing. */
  #reachedFrom(object: LiveObject): Uint32Array {
    const walk = ++this.#walks;
    const reached = [Object.assign(this.#nodeOf(object), { walk })];
    for (const node of reached) {
      node.named ??= this.#namedBy(node.object);
      for (const next of node.named) {
        if (next.walk !== walk) reached.push(next);
        next.walk = walk;
      }
    }
    return new Uint32Array(reached.map(({ digest }) => digest));
  }

  #namedBy(object: LiveObject): Node[] {
    const fields = Object.entries(this.#types.get(object.type)?.fields ?? {});
    const lasting = fields.filter(([, { addedLater, refersLater }]) => !addedLater && !refersLater);
    return referencesOf(object, { fields: Object.fromEntries(lasting) }, this.#context.estate).map((named) =>
      this.#nodeOf(named),
    );
  }

  #nodeOf(object: LiveObject): Node {
    return cached(this.#nodes, object, () => {
      const type = this.#types.get(object.type);
      // A rule's meaning also depends on its policy, whose scope can replace its own.
      const rules = (this.#context.firewall?.translation.partsOf(object) ?? []).flatMap((part) =>
        part.part === 'rule'
          ? [[part.action, part.enabled, part.sources, part.destinations, part.services, part.appliesTo]]
          : [],
      );
      const digest = digestOf([type && lastingFields(type, summaryOf(type, object.form)), rules]);
      return { object, digest: Number.parseInt(digest, 16), walk: 0 };
    });
  }
}

/** A whole object's form without the fields that digests leave out. Any other value is returned as it is. */
export function lastingFields({ fields }: ObjectType, form: Value): Value {
  if (!isRecord(form)) return form;
  return Object.fromEntries(Object.entries(form).filter(([name]) => !fields[name]?.addedLater)) as Value;
}

/** `["0a1b2c3d","4e5f6a7b"]` */
function asJsonList(digests: Uint32Array): Buffer {
  const json = Buffer.alloc(digests.length * 11 + 1, ',"00000000"');
  for (let index = 0; index < digests.length; index++) {
    for (let digit = 0; digit < 8; digit++) {
      json[index * 11 + 2 + digit] = HEX[((digests[index] as number) >>> (28 - 4 * digit)) & 15] as number;
    }
  }
  return json.fill('[', 0, 1).fill(']', json.length - 1);
}
