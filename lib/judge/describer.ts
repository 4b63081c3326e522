import { summaryOf } from '../difference/changes.ts';
import { byPosition } from '../difference/order.ts';
import { type Form, type LiveObject, refId } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { referencesOf } from '../estate/references.ts';
import { digestOf } from '../findings/identity.ts';
import type { Finding } from '../findings/schema.ts';
import { type DescribedRule, describeRules } from '../firewall/describe.ts';
import type { Part } from '../firewall/model.ts';
import type { JudgeContext } from './context.ts';

/** What findings say about live objects, worked out once for each. */
export class Describer {
  /** Every firewall rule in words, in evaluation order. */
  readonly rules: readonly DescribedRule[];
  readonly #rulesByPart: ReadonlyMap<Part, DescribedRule>;
  readonly #context: JudgeContext;
  readonly #types: Map<string, ObjectType>;
  readonly #positions = new Map<string, Map<string, number>>();
  readonly #digests = new Map<LiveObject, string>();

  constructor(context: JudgeContext) {
    this.rules = describeRules(context.firewall?.translation.model ?? []);
    this.#rulesByPart = new Map(this.rules.map((described) => [described.rule, described]));
    this.#context = context;
    this.#types = new Map(context.platform.objectTypes.map((type) => [type.name, type]));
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
    const described = part && this.#rulesByPart.get(part);
    if (!described) return undefined;
    const { rule, sources, destinations, services } = described;
    return `It says: ${rule.action} ${services} from ${sources} to ${destinations}${rule.enabled ? '' : ', but is disabled'}.`;
  }

  references(object: LiveObject): LiveObject[] {
    const type = this.#types.get(object.type);
    return type ? referencesOf(object, type, this.#context.estate) : [];
  }

  /** Changes when the object is edited, or any object that it names, however deeply. */
  contentDigest(object: LiveObject): string {
    const reached = new Set([object]);
    for (const next of reached) {
      for (const named of this.references(next)) reached.add(named);
    }
    return digestOf([...reached].map((each) => this.#ownDigest(each)).sort());
  }

  #ownDigest(object: LiveObject): string {
    const known = this.#digests.get(object);
    if (known) return known;
    const type = this.#types.get(object.type);
    // A rule's meaning also depends on its policy, whose scope can replace its own.
    const rules = (this.#context.firewall?.translation.partsOf(object) ?? []).flatMap((part) =>
      part.part === 'rule'
        ? [[part.action, part.enabled, part.sources, part.destinations, part.services, part.appliesTo]]
        : [],
    );
    const digest = digestOf([type && lastingFields(type, summaryOf(type, object.form)), rules]);
    this.#digests.set(object, digest);
    return digest;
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

function lastingFields({ fields }: ObjectType, form: Form): Form {
  return Object.fromEntries(Object.entries(form).filter(([name]) => !fields[name]?.addedLater));
}
