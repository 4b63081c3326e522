const ESCAPES: Record<string, string> = {
  '"': '\\"',
  '\\': '\\\\',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '${': '$${',
  '%{': '%%{',
};

const NEEDS_ESCAPE = /["\\]|[$%]\{|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const MODULE_PREFIX = /^(?:module\.[^.[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\.)*/;
const PROVIDER_SOURCE = /^provider\["(?:[^"]*\/)?([^"/]+)"\]|^provider\./;

interface ResourceName {
  module?: string | null;
  mode: 'managed' | 'data';
  type: string;
  name: string;
}

export function resourceAddress({ module, mode, type, name }: ResourceName): string {
  return `${module ? `${module}.` : ''}${mode === 'data' ? 'data.' : ''}${type}.${name}`;
}

/** `[0]` or `["key"]`, quoted as HCL does, which JSON's quoting is not. */
export function indexSuffix(key: string | number | null | undefined): string {
  if (typeof key === 'string') return `["${key.replace(NEEDS_ESCAPE, escapeCharacter)}"]`;
  return typeof key === 'number' ? `[${key}]` : '';
}

function escapeCharacter(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return ESCAPES[character] ?? (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`);
}

/** `nsxt.prod`, from any of the ways in which Terraform has written it. Old states leave the default one out. */
export function providerName(written: string | null | undefined, type: string): string {
  return written ? written.replace(MODULE_PREFIX, '').replace(PROVIDER_SOURCE, '$1') : type.replace(/_.*/, '');
}

/** The address of the block in the configuration from which an instance came. */
export function withoutIndexes(address: string): string {
  return address.replace(/\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g, '');
}
