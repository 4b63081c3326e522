import { dirname, resolve } from 'node:path';
import type { Environment } from '../config/credentials.ts';
import { PROVIDERS } from '../config/kinds.ts';
import { DriftwallError } from '../errors.ts';
import { problemText } from '../findings/phrases.ts';
import { listSome, plural, printable } from '../text.ts';
import { prepareDeploying } from './deploying.ts';
import { type Draft, draftTargets, mergeAliases } from './drafts.ts';
import { alreadyThere, isThere, writeNew } from './files.ts';
import { type Dialogue, findUrl, parseFingerprint, parseManagerUrl, vetCertificate } from './managers.ts';
import { describeHoldings, renderConfig } from './render.ts';
import { type S3Settings, type Survey, survey } from './survey.ts';

const MOST_PROBLEMS_SHOWN = 10;
const INSTALLED_SCHEMA = './node_modules/driftwall/schemas/config.schema.json';

export interface InitOptions extends S3Settings {
  config: string;
  /** Each is `TARGET=URL`. */
  url?: string[];
  /** Each is `TARGET=SHA256`. */
  fingerprint?: string[];
}

/** Writes a configuration for the states found in `places`. It sends no credential to any manager. */
export async function initialise(
  places: readonly string[],
  options: InitOptions,
  environment: Environment,
  dialogue: Dialogue,
): Promise<void> {
  const { config: file, role, region, lockTable } = options;
  const say = (line: string): void => dialogue.say(printable(line));
  if (await isThere(file)) throw alreadyThere(file);

  const surroundings = { folder: dirname(resolve(file)), environment };
  const surveys = await Promise.all(places.map((place) => survey(place, { role, region, lockTable }, surroundings)));
  const problems = describeProblems(surveys);
  const aliases = draftTargets(surveys);
  if (aliases.length === 0) throw nothingFound(surveys, problems);
  for (const problem of problems) say(problem);
  for (const draft of aliases) say(`Found ${draft.name}: ${describeHoldings(draft)}.`);

  applyFlags(aliases, options);
  for (const draft of aliases) draft.url ??= await findUrl(draft, environment, { ...dialogue, say });
  const drafts = mergeAliases(aliases);
  for (const draft of drafts) draft.fingerprint = await vetCertificate(draft, { ...dialogue, say });

  const { text, todo } = await renderConfig(drafts);
  await writeNew(file, (await schemaComment(surroundings.folder)) + text);
  if (problems.length > 0)
    todo.push('Mend or exclude what could not be read. It may use platforms that have no target yet.');
  for (const line of ['', `Wrote ${file}. Before you run "driftwall check":`, ...todo.map((item) => `  - ${item}`)])
    say(line);
  for (const line of ['', ...(await prepareDeploying(file, drafts))]) say(line);
}

/** Has editors complete the file, where driftwall is installed beside it. */
async function schemaComment(folder: string): Promise<string> {
  const isInstalled = await isThere(resolve(folder, INSTALLED_SCHEMA));
  return isInstalled ? `# yaml-language-server: $schema=${INSTALLED_SCHEMA}\n` : '';
}

function describeProblems(surveys: readonly Survey[]): string[] {
  const all = surveys.flatMap(({ problems }) => problems.map(problemText));
  const rest = all.length - MOST_PROBLEMS_SHOWN;
  return rest > 0 ? [...all.slice(0, MOST_PROBLEMS_SHOWN), `${rest} more could not be read.`] : all;
}

function nothingFound(surveys: readonly Survey[], problems: readonly string[]): DriftwallError {
  const count = surveys.flatMap(({ states }) => states).length;
  const providers = Object.values(PROVIDERS).join(', ');
  const cause =
    count > 0
      ? `Read ${plural(count, 'state')}, with no resource of these providers: ${providers}.`
      : 'No state was read.';
  const cure = 'Name the bucket or folder that holds the states, as in "driftwall init s3://my-states".';
  return new DriftwallError([...problems.map(printable), `${cause} ${cure}`].join('\n'));
}

function applyFlags(drafts: readonly Draft[], { url = [], fingerprint = [] }: InitOptions): void {
  for (const argument of url) {
    const [draft, value] = assignment('--url', argument, drafts);
    draft.url = parseManagerUrl(value);
  }
  for (const argument of fingerprint) {
    const [draft, value] = assignment('--fingerprint', argument, drafts);
    draft.fingerprint = { value: parseFingerprint(value), isConfirmed: true };
  }
}

/** `NAME=VALUE` names a target or its provider alias. With only one target, `VALUE` will do. */
function assignment(flag: string, argument: string, drafts: readonly Draft[]): [Draft, string] {
  const [, written, value = argument] = /^([^=/\s]+)=(.*)$/s.exec(argument) ?? [];
  const draft = drafts.find(({ name, instances }) =>
    written ? name === written.toLowerCase() || instances[0]?.provider === written : drafts.length === 1,
  );
  if (draft) return [draft, value];
  const names = drafts.map(({ name }) => name);
  throw new DriftwallError(`${flag} takes TARGET=VALUE, and the targets found are ${listSome(names, 20)}.`);
}
