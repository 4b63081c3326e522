import { isRecord } from '../json.ts';

const OPERATORS: Record<string, string> = {
  EQUALS: 'is',
  NOTEQUALS: 'is not',
  CONTAINS: 'contains',
  STARTSWITH: 'starts with',
  ENDSWITH: 'ends with',
  MATCHES: 'matches',
  IN: 'is one of',
  NOTIN: 'is none of',
};

/** A value on one line, as it was read. */
export function valueText(value: unknown): string {
  return value === null || value === undefined ? '(none)' : JSON.stringify(value);
}

/** A value for a person: one line for each item of a list, or each key of a block. */
export function valueLines(value: unknown): string[] {
  if (Array.isArray(value) && value.length > 0) return value.map(itemWords);
  const fields = isRecord(value) ? fieldWords(value) : [];
  return fields.length > 0 ? fields : [itemWords(value)];
}

/** A value on one line. Only one that holds blocks, which nobody can read as JSON, is put in words. */
export function valueWords(value: unknown): string {
  return [value].flat(2).some(isRecord) ? valueLines(value).join('; ') : valueText(value);
}

/** One item of a list: "env|prod", or "VM tag is env|prod and VM name starts with db". */
export function itemWords(item: unknown): string {
  if (typeof item === 'string' && item.trim()) return item;
  if (Array.isArray(item) && item.length > 0) return item.map(itemWords).join(item.some(isCondition) ? ' and ' : ', ');
  if (!isRecord(item)) return valueText(item);
  if (isCondition(item)) return conditionWords(item);
  if (Object.keys(item).sort().join() === 'scope,tag') return `${item.scope}|${item.tag}`;
  return fieldWords(item).join(', ') || valueText(item);
}

function fieldWords(block: Record<string, unknown>): string[] {
  return Object.entries(block).flatMap(([name, value]) => {
    if (value === null || (Array.isArray(value) && value.length === 0)) return [];
    const isNested = isRecord(value) || (Array.isArray(value) && value.length > 1);
    const words = Array.isArray(value) ? valueLines(value).join(value.some(isWhole) ? '; ' : ', ') : itemWords(value);
    return `${name}: ${isNested ? `(${words})` : words}`;
  });
}

function isWhole(item: unknown): boolean {
  return typeof item === 'object';
}

/** A term of a dynamic group. */
function isCondition(item: unknown): boolean {
  return isRecord(item) && ['key', 'operator', 'value'].every((name) => typeof item[name] === 'string');
}

function conditionWords({ member_type, key, operator, value, ...options }: Record<string, unknown>): string {
  const member = member_type === 'VirtualMachine' ? 'VM' : member_type;
  const property = String(key).replace(/^(?:Tag|Name)$/, (word) => word.toLowerCase());
  const words = [member, property, OPERATORS[String(operator)] ?? operator, itemWords(value)].filter(Boolean);
  const rest = fieldWords(options);
  return `${words.join(' ')}${rest.length > 0 ? ` (${rest.join(', ')})` : ''}`;
}
