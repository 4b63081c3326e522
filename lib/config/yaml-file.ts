import { readFile, stat } from 'node:fs/promises';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type * as z from 'zod';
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

/** Reads a file that a user named, refusing one that is too large before it is in memory. */
export async function readUserFile(path: string, mostBytes = MOST_BYTES): Promise<string> {
  try {
    if ((await stat(path)).size <= mostBytes) return decodeText(await readFile(path));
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
  const document = parseDocument(text, {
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
    const message = syntaxError.code === 'MULTIPLE_DOCS' ? 'The file must hold one YAML document' : syntaxError.message;
    throw new DriftwallError(`${file}:${lineCounter.linePos(syntaxError.pos[0]).line}: ${message}`);
  }
  const lineOf = (path: YamlPath): number => lineCounter.linePos(offsetOf(document, path)).line || 1;
  const describe = (path: YamlPath, message: string): string =>
    `${file}:${lineOf(path)}: ${path.length > 0 ? `${formatPath(path)}: ` : ''}${message}`;

  const result = schema.safeParse(toValue(document, file) ?? {}, { error: missingKeyMessage });
  if (!result.success) {
    const faults = result.error.issues.flatMap(explain).map(({ path, message }) => describe(path, message));
    throw new DriftwallError(faults.slice(0, MOST_FAULTS_SHOWN).join('\n'));
  }
  return { value: result.data, lineOf, fault: (path, message) => new DriftwallError(describe(path, message)) };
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

function missingKeyMessage(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined && issue.code !== 'custom' ? 'this key is required' : undefined;
}

function explain(issue: z.core.$ZodIssue): { path: YamlPath; message: string }[] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ path: [...issue.path, key], message: 'unknown key' }));
  }
  if (issue.code !== 'invalid_union') return [issue];
  // Of a union's branches, only the one of the value's own type has anything useful to say.
  const branch = issue.errors.find((issues) => issues.some(({ code, path }) => code !== 'invalid_type' || path.length));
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
