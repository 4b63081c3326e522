import { isSeq, parseDocument, Scalar, YAMLSeq } from 'yaml';
import { withUnixLines } from '../config/yaml-file.ts';
import type { RunContext } from '../contract/run.ts';
import { dayOf, daySchema } from '../dates.ts';
import { DriftwallError } from '../errors.ts';
import { problemText } from '../findings/phrases.ts';
import type { Finding, Report } from '../findings/schema.ts';
import { readHistory } from '../history/history-file.ts';
import { openFile } from '../storage/open.ts';
import { decodeText, printable } from '../text.ts';
import { waiverFor } from '../waivers/match.ts';
import { parseWaivers, WAIVERS_VERSION } from '../waivers/schema.ts';
import { assemble } from './assemble.ts';
import { checkTargets } from './run-check.ts';

const DEFAULT_DAYS = 90;

export interface BaselineOptions {
  reason?: string;
  expires?: string;
  includeCritical?: boolean;
}

export interface Baseline {
  location: string;
  expires: string;
  added: Finding[];
  leftOut: Finding[];
}

/** Adds a waiver for each finding that has none. The run behind it stores nothing and notifies nobody. */
export async function writeBaseline(context: RunContext, options: BaselineOptions): Promise<Baseline> {
  const { config, now, openStore } = context;
  if (!config.waivers)
    throw new DriftwallError('Add "waivers: ./waivers.yaml" to the configuration, then run this again.');
  const expires = expiryFrom(options.expires, now());
  const reason = options.reason?.trim() || `Baseline of ${dayOf(now())}`;
  const { store, key } = await openFile(config.waivers, config.folder, openStore);
  const location = store.locate(key);
  const existing = await store.get(key);
  const known = existing ? parseWaivers(decodeText(existing), location).length : 0;

  // Some findings come from the history alone, so one that cannot be read must stop the baseline.
  if (config.reports) await readHistory(await openStore(config.reports, config.folder));
  const run = { ...context, config: { ...config, waivers: existing && config.waivers } };
  const { report } = await assemble(run, await checkTargets(run));
  if (report.status === 'incomplete') throw incomplete(report);
  const open = report.findings.filter(({ waived }) => !waived);
  const isLeftOut = ({ severity }: Finding): boolean => severity === 'critical' && !options.includeCritical;

  let added: Finding[] = [];
  await store.update(key, (bytes) => {
    const text = bytes ? decodeText(bytes) : `version: ${WAIVERS_VERSION}\n`;
    // The run has weighed those that it knew. Another baseline may have added more since.
    const waivers = parseWaivers(text, location).slice(known);
    added = open.filter((finding) => !isLeftOut(finding) && !waiverFor(finding, waivers, now()));
    return bytes && added.length === 0 ? undefined : withWaivers(text, added, { reason, expires }, report);
  });
  return { location, expires, added, leftOut: open.filter(isLeftOut) };
}

function expiryFrom(text: string | undefined, now: Date): string {
  const { data: day, error } = daySchema.safeParse(text ?? dayOf(now, DEFAULT_DAYS));
  if (error) throw new DriftwallError(`--expires: ${error.issues[0]?.message}.`);
  if (day < dayOf(now)) throw new DriftwallError(`--expires: ${day} has passed. Give a later day.`);
  return day;
}

function incomplete({ problems }: Report): DriftwallError {
  const lines = problems.map((problem) => printable(`  ${problemText(problem)}`));
  const lead =
    'No waivers were written, because the run was incomplete. Mend this, or name the other targets with --target:';
  return new DriftwallError([lead, ...lines].join('\n'));
}

/** Keeps what the file holds, comments and line endings included. */
function withWaivers(
  text: string,
  findings: readonly Finding[],
  terms: { reason: string; expires: string },
  { run }: Report,
): string {
  const document = parseDocument(withUnixLines(text), { schema: 'failsafe', merge: true });
  const existing = document.get('waivers', true);
  const list = isSeq(existing) ? existing : Object.assign(new YAMLSeq(), { commentBefore: commentsOf(existing) });
  const stamp = ` Baseline of ${run.startedAt.slice(0, 10)} by driftwall ${run.driftwallVersion}, policies ${run.policyHash}\n`;
  for (const [index, { id, digest, severity, target, title }] of findings.entries()) {
    const waiver = document.createNode({
      finding: quoted(id),
      digest: quoted(digest),
      target,
      severity,
      ...terms,
      reason: quoted(terms.reason),
    });
    waiver.commentBefore = `${index === 0 ? stamp : ''} ${severity}: ${printable(title)}`;
    list.add(waiver);
  }
  list.flow = false;
  document.set('waivers', list);
  const written = document.toString({ lineWidth: 0 });
  return text.includes('\r\n') ? written.replaceAll('\n', '\r\n') : written;
}

function commentsOf(node: unknown): string | undefined {
  return (node instanceof Scalar && [node.commentBefore, node.comment].filter(Boolean).join('\n')) || undefined;
}

/** Other readers of YAML, such as an editor's, would take an id like 0012e456 for a number. */
function quoted(text: string): Scalar {
  return Object.assign(new Scalar(text), { type: Scalar.QUOTE_DOUBLE });
}
