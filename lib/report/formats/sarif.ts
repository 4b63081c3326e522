import { unique } from '../../collections.ts';
import { editorText, flowText, problemText } from '../../findings/phrases.ts';
import type { Finding, Problem, Report } from '../../findings/schema.ts';
import type { Severity } from '../../findings/severity.ts';
import { valueWords } from '../../findings/value-words.ts';
import { plural, printable } from '../../text.ts';
import { openingText } from '../verdict.ts';

/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;

const LEVELS: Record<Severity, string> = {
  critical: 'error',
  high: 'error',
  medium: 'warning',
  low: 'note',
  info: 'note',
};

const BASELINE_STATES = { new: 'new', altered: 'updated', ongoing: 'unchanged' };

const DRIFT_RULES = new Map([
  ['missing', 'An object in Terraform state is missing from the platform'],
  ['changed', 'An object was changed outside Terraform'],
  ['unmanaged', 'An object on the platform is in no Terraform state'],
]);

export function renderSarif(report: Report): string {
  const { status, run, findings, problems, warnings, unchecked, planned } = report;
  const kept = [...findings].sort((a, b) => Number(!!a.waived) - Number(!!b.waived)).slice(0, MOST_RESULTS);
  const leftOut = findings.length - kept.length;
  const cut =
    leftOut > 0 ? [{ message: `${plural(leftOut, 'finding')} did not fit. The JSON report has them all.` }] : [];
  const invocation = {
    executionSuccessful: status !== 'incomplete',
    startTimeUtc: run.startedAt,
    endTimeUtc: run.finishedAt,
    toolExecutionNotifications: [
      ...problems.map((problem) => notification('error', problem)),
      ...[...warnings, ...cut].map((warning) => notification('warning', warning)),
      ...(planned ? [notification('note', { message: openingText(report) })] : []),
    ],
    properties: { verdict: openingText(report), unchecked, planned },
  };
  const driver = {
    name: 'driftwall',
    semanticVersion: run.driftwallVersion,
    rules: unique(kept.map(ruleId)).map(rule),
  };
  const log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, invocations: [invocation], results: kept.map(result) }],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function ruleId({ check, kind }: Finding): string {
  return check ?? kind;
}

function rule(id: string): object {
  const description = message([DRIFT_RULES.get(id) ?? `The check ${id} failed`]);
  return {
    id,
    shortDescription: description,
    fullDescription: description,
    help: { text: 'Each result says what was found and how to fix it.' },
  };
}

function notification(level: string, problem: Problem): object {
  return { level, message: message(problemText(problem).split('\n')) };
}

function result(finding: Finding): object {
  const { id, digest, severity, kind, target, state, teams, history, waived, controls, fix } = finding;
  return {
    ruleId: ruleId(finding),
    level: LEVELS[severity],
    message: message(messageLines(finding)),
    locations: [location(finding)],
    // Code scanning follows an alert by this key alone.
    partialFingerprints: { primaryLocationLineHash: id },
    baselineState: history && BASELINE_STATES[history],
    suppressions: waived
      ? [{ kind: 'external', justification: `${printable(waived.reason)} (until ${waived.expires})` }]
      : [],
    properties: { id, digest, severity, kind, target, state, teams, controls, fix },
  };
}

function messageLines({ severity, title, detail, flows = [], changes = [], changedBy, teams, fix }: Finding): string[] {
  return [
    `${title} (${severity})`,
    ...(detail ? [detail] : []),
    ...flows.map((flow) => `${flow.effect}: ${flowText(flow)}`),
    ...changes.map(
      ({ attribute, expected, actual }) =>
        `${attribute}: expected ${valueWords(expected)}, found ${valueWords(actual)}`,
    ),
    ...(changedBy ? [`Last changed by ${editorText(changedBy)}`] : []),
    ...(teams ? [`Teams: ${teams.join(', ')}`] : []),
    '',
    ...fix.split('\n'),
  ];
}

/** In SARIF's plain text, braces mark placeholders and `[text](uri)` is a link. */
function message(lines: readonly string[]): { text: string } {
  return { text: lines.map(printable).join('\n').replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

/** Code scanning needs a file for every result, and refuses a URI with a scheme such as `s3:`. */
function location({ target, state, address, object }: Finding): object {
  const steps = (state?.replace(/^s3:\/\//, 's3/') ?? `targets/${target}`).split(/[\\/]/);
  const uri = steps
    .filter((step) => !/^\.*$/.test(step))
    // Going through bytes mends half a surrogate pair, which cannot be encoded.
    .map((step) => encodeURIComponent(Buffer.from(step).toString()))
    .join('/');
  return {
    physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } },
    logicalLocations: [
      { name: object?.name ?? address ?? target, fullyQualifiedName: address ?? object?.id, kind: 'resource' },
    ],
  };
}
