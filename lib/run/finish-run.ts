import { describeError } from '../errors.ts';
import { type Finding, type Problem, type Report, SCHEMA_VERSION } from '../report/schema.ts';
import { compareSeverity } from '../report/severity.ts';
import { compareText } from '../text.ts';
import { VERSION } from '../version.ts';
import { loadWaivers, type Waiver, waiverFor } from '../waivers/index.ts';
import { waiverNotices } from '../waivers/notices.ts';
import { reviewResults } from './review-results.ts';
import type { RunContext, RunResult, TargetResult } from './types.ts';

export async function finishRun(context: RunContext, checked: TargetResult[]): Promise<RunResult> {
  const { config, request } = context;
  const { results, problems: runProblems, policyHash } = await reviewResults(context, checked);
  const problems: Problem[] = [...runProblems, ...results.flatMap((result) => result.problems)];
  const waivers = await loadWaivers(config).catch((error): Waiver[] => {
    problems.push({ message: describeError(error) });
    return [];
  });
  const now = context.now();
  const findings = results
    .flatMap((result) => result.findings)
    .sort(worstFirst)
    .map((finding) => {
      const waiver = waiverFor(finding, waivers, now);
      return waiver ? { ...finding, waived: { reason: waiver.reason, expires: waiver.expires } } : finding;
    });
  const isNarrowed = !!(request.targets?.length || request.states?.length);
  const hasFindings = findings.some(({ waived, severity }) => !waived && severity !== 'info');
  const report: Report = {
    schemaVersion: SCHEMA_VERSION,
    status: problems.length > 0 ? 'incomplete' : hasFindings ? 'findings' : 'clean',
    run: {
      id: request.id,
      startedAt: request.startedAt,
      finishedAt: now.toISOString(),
      driftwallVersion: VERSION,
      policyHash,
      ...(isNarrowed && { narrowedTo: { targets: request.targets, states: request.states } }),
    },
    targets: results.map(({ target }) => target),
    findings,
    resolved: [],
    problems,
    warnings: results.flatMap((result) => result.warnings),
    unchecked: results.flatMap((result) => result.unchecked),
    controls: results.flatMap((result) => result.controls),
    waivers: waiverNotices(waivers, findings, now, () => !isNarrowed && problems.length === 0),
    trend: [],
  };
  return { report, rules: results.flatMap((result) => result.rules) };
}

function worstFirst(a: Finding, b: Finding): number {
  const opens = ({ flows }: Finding): number => Number(flows?.some(({ effect }) => effect === 'opened') ?? false);
  return compareSeverity(a.severity, b.severity) || opens(b) - opens(a) || compareText(a.id, b.id);
}
