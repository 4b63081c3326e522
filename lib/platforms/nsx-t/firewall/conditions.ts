import type { Estate, Index } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { ObjectType } from '../../../estate/object-type.ts';
import type { Tag } from '../types/common.ts';
import type { Condition } from '../types/criteria.ts';
import { segment } from '../types/segment.ts';
import { segmentPort } from '../types/segment-port.ts';
import { strayTags } from '../types/stray-tags.ts';
import { type Vm, virtualMachine } from '../types/virtual-machine.ts';

const OPERATORS: Record<string, (text: string, wanted: string) => boolean> = {
  EQUALS: (text, wanted) => text === wanted,
  NOTEQUALS: (text, wanted) => text !== wanted,
  CONTAINS: (text, wanted) => text.includes(wanted),
  STARTSWITH: (text, wanted) => text.startsWith(wanted),
  ENDSWITH: (text, wanted) => text.endsWith(wanted),
};

/** Every value of a condition that a text would meet, for the operators where those are few. */
const VALUES_MET: Record<string, (text: string) => string[]> = {
  EQUALS: (text) => [text],
  STARTSWITH: (text) => Array.from({ length: text.length }, (_, index) => text.slice(0, index + 1)),
  ENDSWITH: (text) => Array.from({ length: text.length }, (_, index) => text.slice(index)),
};

const VM_FIELDS: Record<string, string> = { Name: 'display_name', OSName: 'os_name', ComputerName: 'computer_name' };

const TYPES: Record<string, ObjectType> = {
  VirtualMachine: virtualMachine,
  Segment: segment,
  SegmentPort: segmentPort,
};

/** Whether the inventory decides a condition. What NOTEQUALS means for an object with several tags is not documented. */
export function isDecidable({ member_type, key, operator, scope_operator, exclude }: Condition): boolean {
  if (exclude || !Object.hasOwn(TYPES, member_type) || !Object.hasOwn(OPERATORS, operator)) return false;
  if (key === 'Tag') return operator !== 'NOTEQUALS' && (!scope_operator || scope_operator === 'NOTEQUALS');
  return member_type === 'VirtualMachine' && Object.hasOwn(VM_FIELDS, key);
}

/** Conditions ignore letter case. A tag's is `scope|tag`, and a half that is empty is not tested. */
function wantedBy({ key, value }: Condition): { scope: string; text: string } {
  const bar = key === 'Tag' ? value.indexOf('|') : -1;
  return { scope: value.slice(0, Math.max(bar, 0)).toLowerCase(), text: value.slice(bar + 1).toLowerCase() };
}

export function tagMeets({ scope, tag }: Tag, condition: Condition): boolean {
  const wanted = wantedBy(condition);
  const isInScope = !wanted.scope || (scope.toLowerCase() === wanted.scope) !== Boolean(condition.scope_operator);
  return isInScope && (!wanted.text || OPERATORS[condition.operator]?.(tag.toLowerCase(), wanted.text) === true);
}

function meets(object: LiveObject, condition: Condition, estate: Estate): boolean {
  if (condition.key === 'Tag') return tagsOf(object, estate).some((tag) => tagMeets(tag, condition));
  const [text = ''] = textsOf(object, condition.key);
  return OPERATORS[condition.operator]?.(text, wantedBy(condition).text) === true;
}

/** A VM's stray tags count for as long as the objects that stand for them are there. */
function tagsOf({ form }: LiveObject, estate: Estate): Tag[] {
  const tags = form.tag as Tag[];
  const undone = ((form as Partial<Vm['form']>).stray_tag ?? []).filter(({ group }) => !estate.get(strayTags, group));
  if (undone.length === 0) return tags;
  return tags.filter(({ scope, tag }) => !undone.some((stray) => stray.scope === scope && stray.tag === tag));
}

function textsOf({ form }: LiveObject, key: string): string[] {
  const texts = key === 'Tag' ? (form.tag as Tag[]).map(({ tag }) => tag) : [String(form[VM_FIELDS[key] ?? ''])];
  return texts.map((text) => text.toLowerCase());
}

/** Each further look-up ties the group to more objects, any of which an undo would make it translate again for. */
const FEW_ENOUGH = 64;

const indexes = new Map<string, Index>();

/** A short list that holds every object that meets the condition, where an index can give one. */
function candidatesFor(type: ObjectType, condition: Condition, estate: Estate): readonly LiveObject[] | undefined {
  const { key, operator } = condition;
  const { text } = wantedBy(condition);
  const valuesMet = VALUES_MET[operator];
  if (!valuesMet || !text) return undefined;
  const name = `${type.name} ${key} ${operator}`;
  const index = indexes.get(name) ?? { type: type.name, keysOf: (object) => textsOf(object, key).flatMap(valuesMet) };
  indexes.set(name, index);
  return estate.find(index, text);
}

/** The objects of one member type that meet all of a clause's conditions on that type. Nothing if it has none. */
export function meeting(memberType: string, clause: readonly Condition[], estate: Estate): LiveObject[] | undefined {
  const type = TYPES[memberType];
  const conditions = clause.filter(({ member_type }) => member_type === memberType);
  if (!type || conditions.length === 0) return undefined;
  let fewest: readonly LiveObject[] | undefined;
  for (const condition of conditions) {
    const candidates = candidatesFor(type, condition, estate);
    if (candidates && candidates.length < (fewest?.length ?? Number.POSITIVE_INFINITY)) fewest = candidates;
    if (fewest && fewest.length <= FEW_ENOUGH) break;
  }
  return (fewest ?? estate.all(type)).filter((object) => conditions.every((each) => meets(object, each, estate)));
}
