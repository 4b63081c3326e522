import { byPosition } from '../difference/order.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { referencesOf } from '../estate/references.ts';
import type { Finding } from '../findings/schema.ts';
import { type DescribedRule, describeRules } from '../firewall/describe.ts';
import type { Part } from '../firewall/model.ts';
import { ContentDigests } from './content-digests.ts';
import type { JudgeContext } from './context.ts';

/** What findings say about live objects, worked out once for each. */
export class Describer {
  #rulesByPart: ReadonlyMap<Part, DescribedRule> | undefined;
  readonly #context: JudgeContext;
  readonly #types: Map<string, ObjectType>;
  readonly #positions = new Map<string, Map<string, number>>();
  readonly #digests: ContentDigests;

  constructor(context: JudgeContext) {
    this.#context = context;
    this.#types = new Map(context.platform.objectTypes.map((type) => [type.name, type]));
    this.#digests = new ContentDigests(context, this.#types);
  }

  /** Every firewall rule in words, in evaluation order. */
  get rules(): DescribedRule[] {
    return [...this.#described().values()];
  }

  #described(): ReadonlyMap<Part, DescribedRule> {
    this.#rulesByPart ??= new Map(
      describeRules(this.#context.firewall?.translation.model ?? []).map((one) => [one.rule, one]),
    );
    return this.#rulesByPart;
  }

  objectAndPlace(object: LiveObject): Pick<Finding, 'object' | 'place'> {
    const parent = object.parent && this.#context.estate.at(object.parent);
    const positions = parent && object.position !== undefined ? this.#positionsIn(parent, object.type) : undefined;
    const position = positions?.get(object.key);
    return {
      object: { type: object.type, id: object.id, name: object.name },
      place: parent && { id: parent.id, name: parent.name, position, of: position && positions?.size },
    };
  }

  /** What the object says, if it is a firewall rule. */
  ruleSentence(object: LiveObject): string | undefined {
    const [part] = this.#context.firewall?.translation.partsOf(object) ?? [];
    const described = part && this.#described().get(part);
    if (!described) return undefined;
    const { rule, sources, destinations, services } = described;
    return `It says: ${rule.action} ${services} from ${sources} to ${destinations}${rule.enabled ? '' : ', but is disabled'}.`;
  }

  references(object: LiveObject): LiveObject[] {
    const type = this.#types.get(object.type);
    return type ? referencesOf(object, type, this.#context.estate) : [];
  }

  contentDigest(object: LiveObject): string {
    return this.#digests.of(object);
  }

  #positionsIn(parent: LiveObject, typeName: string): Map<string, number> {
    const id = `${typeName} ${refId(parent)}`;
    const type = this.#types.get(typeName);
    if (type && !this.#positions.has(id)) {
      const siblings = this.#context.estate.children(type, parent).toSorted(byPosition);
      this.#positions.set(id, new Map(siblings.map(({ key }, index) => [key, index + 1])));
    }
    return this.#positions.get(id) ?? new Map();
  }
}
