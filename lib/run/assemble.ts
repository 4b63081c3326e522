import type { RunContext, RunRequest } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import { type Finding, type Problem, type Report, SCHEMA_VERSION } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import type { Observed } from '../history/run-coverage.ts';
import { RunCoverage } from '../history/run-coverage.ts';
import { withDistinctTitles } from '../judge/distinct-titles.ts';
import type { TargetResult } from '../judge/result.ts';
import { opensTraffic } from '../report/causes.ts';
import { compareText } from '../text.ts';
import { VERSION } from '../version.ts';
import { loadWaivers } from '../waivers/load.ts';
import { waiverNotices } from '../waivers/notices.ts';
import { reviewResults } from './review-results.ts';

/** The report of a run as it stands without any history. */
export async function assemble(context: RunContext, checked: TargetResult[]): Promise<Observed> {
  const { config, request } = context;
  const { results, problems: runProblems, policyHash } = await reviewResults(context, checked);
  const problems = [...runProblems, ...results.flatMap((result) => result.problems)];
  const coverage = new RunCoverage(context, results, problems);
  const loaded = await loadWaivers(config, context.openStore).catch((error): undefined => {
    problems.push({ message: describeError(error) });
  });
  const waivers = loaded ?? [];
  const now = context.now();
  const findings = withDistinctTitles(results.flatMap((result) => result.findings)).sort(worstFirst);
  const { id, startedAt, targets, states, teams } = request;
  const narrowedTo = {
    ...(targets?.length && { targets }),
    ...(states?.length && { states }),
    ...(teams?.length && { teams }),
  };

  const imports = results.flatMap((result) => result.imports ?? []);
  const report: Report = {
    schemaVersion: SCHEMA_VERSION,
    status: statusOf(findings, problems),
    run: {
      id,
      startedAt,
      finishedAt: now.toISOString(),
      driftwallVersion: VERSION,
      policyHash,
      ...(Object.keys(narrowedTo).length > 0 && { narrowedTo }),
    },
    targets: results.map(({ target }) => target),
    findings,
    ...(results.some(({ exposure }) => exposure) && { exposure: results.flatMap(({ exposure = [] }) => exposure) }),
    ...(imports.length > 0 && { imports }),
    resolved: [],
    problems,
    warnings: [...unjudgedUpdates(request), ...results.flatMap((result) => result.warnings)],
    unchecked: results.flatMap((result) => result.unchecked),
    controls: results.flatMap((result) => result.controls),
    waivers: waiverNotices(
      waivers,
      findings,
      now,
      (target) => coverage.sawAll(target),
      new Set(results.flatMap((result) => result.inheritedWaiverLines ?? [])),
    ),
    trend: [],
  };
  return { report, results, coverage, waivers: loaded };
}

function unjudgedUpdates({ planUpdates }: RunRequest): Problem[] {
  if (!planUpdates) return [];
  const message = `--plan does not judge updates or deletes, and this plan has ${planUpdates}. To see what they open, run "driftwall preview" before the apply.`;
  return [{ message }];
}

function statusOf(findings: readonly Finding[], problems: readonly Problem[]): Report['status'] {
  if (problems.length > 0) return 'incomplete';
  return findings.some(({ waived, severity }) => !waived && severity !== 'info') ? 'findings' : 'clean';
}

function worstFirst(a: Finding, b: Finding): number {
  return (
    compareSeverity(a.severity, b.severity) ||
    Number(opensTraffic(b)) - Number(opensTraffic(a)) ||
    Number(a.cause !== undefined) - Number(b.cause !== undefined) ||
    compareText(a.target, b.target) ||
    compareText(a.title, b.title) ||
    compareText(a.id, b.id)
  );
}
