import { readFile, stat } from 'node:fs/promises';
import {
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import * as z from 'zod';
import { DriftwallError, errorCode } from '../errors.ts';
import { decodeText } from '../text.ts';

const MOST_BYTES = 16 * 2 ** 20;
const MOST_ALIASES = 10_000;
const MOST_FAULTS_SHOWN = 10;

export type YamlPath = readonly PropertyKey[];

/** A user's YAML file, checked against its schema. */
export interface YamlFile<T> {
  value: T;
  lineOf(path: YamlPath): number;
  /** "file:line: key: message", for a fault that the schema cannot see. */
  fault(path: YamlPath, message: string): DriftwallError;
}

const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EACCES: 'permission was denied',
  EISDIR: 'it is a folder',
};

/** In place of those of the parser's messages that only a reader of the YAML specification can follow. */
const SYNTAX_ERRORS: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'The file must hold one YAML document',
  BLOCK_AS_IMPLICIT_KEY: 'Put quotes around a value that holds ": ", and indent the keys of one entry alike',
  MULTILINE_IMPLICIT_KEY: 'Expected "key: value", with a plain space after the colon',
};

/** Reads a file that a user named, refusing one that is too large before it is in memory. */
export async function readUserFile(path: string, mostBytes = MOST_BYTES): Promise<string> {
  return decodeText(await readUserBytes(path, mostBytes));
}

export async function readUserBytes(path: string, mostBytes: number): Promise<Buffer> {
  try {
    if ((await stat(path)).size <= mostBytes) return await readFile(path);
  } catch (error) {
    const code = errorCode(error) ?? 'unknown error';
    throw new DriftwallError(`Could not read ${path}: ${FILE_ERRORS[code] ?? code}.`);
  }
  throw new DriftwallError(`${path} is larger than the limit of ${mostBytes / 2 ** 20} MB.`);
}

export async function readYamlFile<T>(path: string, schema: z.ZodType<T>): Promise<YamlFile<T>> {
  return parseYaml(await readUserFile(path), path, schema);
}

/** With `scalars` set to `failsafe`, every value is read as text. */
export function parseYaml<T>(
  text: string,
  file: string,
  schema: z.ZodType<T>,
  scalars: 'core' | 'failsafe' = 'core',
): YamlFile<T> {
  const lineCounter = new LineCounter();
  // Pretty errors quote the file, which may hold a secret pasted by mistake.
  const document = parseDocument(withUnixLines(text), {
    lineCounter,
    schema: scalars,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
  });
  const tagged = firstTagged(document);
  if (tagged !== undefined) {
    throw new DriftwallError(
      `${file}:${lineCounter.linePos(tagged).line}: Put quotes around a value that starts with "!".`,
    );
  }
  const [syntaxError] = document.errors;
  if (syntaxError) {
    const message = SYNTAX_ERRORS[syntaxError.code] ?? syntaxError.message;
    throw new DriftwallError(`${file}:${lineCounter.linePos(syntaxError.pos[0]).line}: ${message}`);
  }
  const lineOf = (path: YamlPath): number => lineCounter.linePos(offsetOf(document, path)).line || 1;
  const describe = (path: YamlPath, message: string): string =>
    `${file}:${lineOf(path)}: ${path.length > 0 ? `${formatPath(path)}: ` : ''}${message}`;

  const result = schema.safeParse(toValue(document, file) ?? {}, { error: plainMessage });
  if (!result.success) {
    const faults = result.error.issues.flatMap(explain).map(({ path, message }) => describe(path, message));
    throw new DriftwallError(faults.slice(0, MOST_FAULTS_SHOWN).join('\n'));
  }
  return { value: result.data, lineOf, fault: (path, message) => new DriftwallError(describe(path, message)) };
}

export function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** YAML takes a leading `!` for a tag and drops it, which would turn `!a && b` into `b`. */
function firstTagged(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Node(_, { tag, range }) {
      if (tag?.startsWith('!')) offset ??= range?.[0];
    },
  });
  return offset;
}

function toValue(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (error) {
    const tooMany = error instanceof Error && error.message.startsWith('Excessive alias');
    const cause = tooMany
      ? `its aliases expand past the limit of ${MOST_ALIASES}`
      : 'an alias or merge in it is broken';
    throw new DriftwallError(`${file}: ${cause}. Quote any value that starts with "*".`);
  }
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
};

/** In the words of YAML, and without the value, which may be a secret. */
function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  const { code, input } = issue;
  if (input === undefined && code !== 'custom') return 'this key is required';
  if (code === 'invalid_value') return `expected one of ${issue.values.join(', ')}`;
  if (code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    return `unknown key; the keys here are ${Object.keys(issue.inst.shape).join(', ')}`;
  }
  if (code !== 'invalid_type') return undefined;
  const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
  if (input === null) return `it has no value; give ${expected}, or remove it`;
  if (expected === 'text' && typeof input !== 'object') return 'expected text; put quotes around it';
  return `expected ${expected}, not ${TYPE_NAMES[Array.isArray(input) ? 'array' : typeof input]}`;
}

function explain(issue: z.core.$ZodIssue): { path: YamlPath; message: string }[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...issue.path, key], message: issue.message }));
  }
  if (issue.code !== 'invalid_union') return [issue];
  // Of a union's branches, the one of the value's own type has most to say. Failing that, one that is no list does.
  const branch =
    issue.errors.find((issues) => issues.some(({ code, path }) => code !== 'invalid_type' || path.length)) ??
    issue.errors.find(([first]) => first?.code === 'invalid_type' && first.expected !== 'array');
  return branch?.flatMap((inner) => explain({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

/** Where the deepest part of `path` that exists starts. */
function offsetOf(document: Document, path: YamlPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && `${key.value}` === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
  }
  return offset;
}

function formatPath(path: YamlPath): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`))
    .join('');
}
