import type { Report } from '../findings/schema.ts';
import { SEVERITIES } from '../findings/severity.ts';
import type { RunSummary } from './formats.ts';

/** It counts the findings that are not waived. */
export function summaryOf({ run, status, findings, problems }: Report): RunSummary {
  const counts = SEVERITIES.map((level) => [
    level,
    findings.filter((one) => !one.waived && one.severity === level).length,
  ]);
  const { startedAt: at, narrowedTo } = run;
  return { at, status, findings: Object.fromEntries(counts), problems: problems.length, narrowedTo };
}
