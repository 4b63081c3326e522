import { isDeepStrictEqual } from 'node:util';
import type { Claim, ClaimContext, ResourceType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { asList, type Codec, codecOf, isUnset, respellAddress, text, toSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { Form, LiveObject, Value } from '../../../estate/form.ts';
import {
  type Attributes,
  expectedForm,
  type Field,
  type FieldTable,
  type ObjectType,
  pick,
} from '../../../estate/object-type.ts';
import { isRecord } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { GLOBAL, idOf, isVpc, LOCAL, parentOf, spaceOf } from '../paths.ts';

export type Tag = { scope: string; tag: string };

export function tagText({ scope, tag }: Tag): string {
  return `${scope}|${tag}`;
}

/** The provider writes this tag by itself, even during a refresh. */
const RUN_ID_SCOPE = 'nsx-tf/tf-run-id';

/** NSX leaves out the half of a tag that is empty. */
export const tagSet: Codec<Tag[]> = codecOf('a list of tags', (input) => {
  const items = asList(input).filter((item) => !isUnset(item));
  if (!items.every(isRecord)) return undefined;
  const all = items.map((item) => ({ scope: String(item.scope ?? ''), tag: String(item.tag ?? '') }));
  return toSet(all.filter(({ scope, tag }) => (scope || tag) && scope !== RUN_ID_SCOPE));
});

export const tags = { as: tagSet, api: 'tags', tagScope: (tag) => (tag as Tag).scope } satisfies Field;

export const labels = {
  display_name: { as: text, severity: 'low' },
  description: { as: text, severity: 'low' },
  tag: { ...tags, severity: 'low' },
} satisfies FieldTable;

/** Paths and addresses. State writes "any" as an empty set, and NSX as `ANY` in any letter case. */
export const anyOrSet: Codec<string[]> = codecOf('paths or addresses', (input) => {
  const items = asList(input);
  if (!items.every((item) => typeof item === 'string')) return undefined;
  const isEverything = items.length === 0 || items.some((item) => item.length === 3 && item.toUpperCase() === 'ANY');
  return isEverything ? ['ANY'] : toSet(items.map(respellAddress));
});

export function isAny(items: readonly string[]): boolean {
  return items[0] === 'ANY';
}

/** Reads a block that state keeps as a list of at most one. An empty list is recorded, and unset. */
export function firstOf(name: string): (attributes: Attributes) => unknown {
  return (attributes) => (attributes[name] === undefined ? undefined : (asList(attributes[name])[0] ?? null));
}

function pathOf({ attributes: { path } }: ResourceInstance): string {
  if (typeof path === 'string' && path.startsWith('/')) return path;
  throw new DriftwallError('its state holds no path. Run "terraform apply -refresh-only" to record it.');
}

export function claimAt(type: ObjectType, path: string, attributes: Attributes, estate: Estate): Claim {
  const live = estate.get(type, path);
  const form: Partial<Form> = expectedForm(type, attributes);
  const ignored = attributes.ignore_tags ? asList(pick(attributes, 'ignore_tags.0.scopes')) : [];
  const tolerated = ignored.length > 0 ? (live?.form.tag as Tag[])?.filter(({ scope }) => ignored.includes(scope)) : [];
  const kept = (form.tag as Tag[] | undefined)?.filter(({ scope }) => !ignored.includes(scope));
  return {
    type,
    key: path,
    name: String(attributes.display_name || live?.name || idOf(path)),
    parent: parentOf(path),
    form: kept && ignored.length > 0 ? { ...form, tag: toSet([...kept, ...(tolerated ?? [])]) } : form,
  };
}

type Refine = (claim: Claim, instance: ResourceInstance, context: ClaimContext) => Claim;

/** A resource type that manages the object at its `path`, and imports by it. */
export function pathResource(names: ResourceType['names'], object: ObjectType, refine?: Refine): ResourceType {
  return {
    names,
    object,
    importId: importPathOf,
    claim(instance, context) {
      const claim = claimAt(object, pathOf(instance), instance.attributes, context.estate);
      if (mayBeAtAnotherSite(claim, context.estate)) return [];
      return refine ? refine(claim, instance, context) : claim;
    },
  };
}

/** A Global Manager pushes down only what spans this site, so an absent copy proves nothing. */
function mayBeAtAnotherSite({ type, key, parent }: Claim, estate: Estate): boolean {
  return spaceOf(key) === GLOBAL && !estate.get(type, key) && !(parent && estate.at(parent));
}

/** What is in a VPC needs an `nsxt_vpc_*` resource, which says so itself. */
export function importPathOf({ key }: LiveObject): string | undefined {
  return isVpc(key) ? undefined : key;
}

/** For an importer that takes no path: `/infra/tier-0s/a/locale-services/b/interfaces/c` is `a/b/c`. */
export function idsOf({ key }: LiveObject): string | undefined {
  if (spaceOf(key) !== LOCAL) return undefined;
  const steps = key.replace('/bgp/neighbors/', '/neighbors/').split('/').slice(2);
  return steps.filter((_, index) => index % 2 === 1).join('/');
}

/** Takes NSX's spelling of each of these fields where it means the same as state's. `meaningOf` gives one for both. */
export function respelled(
  claim: Claim,
  estate: Estate,
  fields: readonly string[],
  meaningOf: (value: Value) => unknown,
): Claim {
  const live = estate.get(claim.type, claim.key)?.form;
  const form = { ...claim.form };
  for (const name of fields) {
    const [wanted, found] = [form[name], live?.[name]];
    if (wanted !== undefined && found !== undefined && isDeepStrictEqual(meaningOf(wanted), meaningOf(found))) {
      form[name] = found;
    }
  }
  return { ...claim, form };
}
