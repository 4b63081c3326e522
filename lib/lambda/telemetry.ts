import type { Delivery, Report } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import { FAILED_DELIVERIES_METRIC, METRICS_NAMESPACE, WHOLE_RUNS_METRIC } from './layout.ts';

type Metrics = Record<string, { value: number; unit: 'Count' | 'Milliseconds' }>;

/** One line of JSON. The message is fixed text and all else is a field, so that lines can be counted. */
export function log(
  level: 'INFO' | 'WARN' | 'ERROR',
  message: string,
  fields: { runId?: string } & Record<string, unknown>,
): void {
  // Lambda's console would put text before the JSON.
  process.stdout.write(`${JSON.stringify({ level, message, ...fields })}\n`);
}

/** A gate sees only one team's share of a target, so it adds no metrics: they would dip. */
export function logReport(stack: string, report: Report, results: readonly TargetResult[]): void {
  const { id: runId, narrowedTo, storedAt, finishedAt } = report.run;
  const at = Date.parse(finishedAt);
  for (const { message, ...where } of report.problems) log('WARN', 'Problem', { runId, ...where, problem: message });

  const counted = report.findings.filter(({ waived, severity }) => !waived && severity !== 'info');
  for (const { target, durationMs } of narrowedTo?.states?.length || narrowedTo?.teams?.length ? [] : results) {
    const count = (items: readonly { target?: string }[]): Metrics[string] => ({
      value: items.filter((item) => item.target === target.name).length,
      unit: 'Count',
    });
    // CloudWatch drops a metric whose dimension is not ASCII.
    const Target = target.name.replace(/[^ -~]+/g, encodeURIComponent);
    const metrics: Metrics = {
      Findings: count(counted),
      Problems: count(report.problems),
      Duration: { value: durationMs, unit: 'Milliseconds' },
    };
    log('INFO', 'Target reported', { runId, ...embed(at, { Stack: stack, Target }, metrics) });
  }
  const failures = logDeliveries(runId, report.deliveries ?? []);
  if (failures > 0) {
    const metrics: Metrics = { [FAILED_DELIVERIES_METRIC]: { value: failures, unit: 'Count' } };
    log('ERROR', 'Digests undelivered', { runId, ...embed(at, { Stack: stack }, metrics) });
  }
  log('INFO', 'Run finished', {
    runId,
    status: report.status,
    report: storedAt,
    ...(!narrowedTo && embed(at, { Stack: stack }, { [WHOLE_RUNS_METRIC]: { value: 1, unit: 'Count' } })),
  });
}

/** Gives the number that failed. */
export function logDeliveries(runId: string, deliveries: readonly Delivery[]): number {
  for (const { message: error, ...delivery } of deliveries) {
    if (delivery.status === 'failed') log('ERROR', 'Delivery failed', { runId, ...delivery, error });
    else log('INFO', 'Delivery', { runId, ...delivery });
  }
  return deliveries.filter(({ status }) => status === 'failed').length;
}

/** CloudWatch's embedded metric format: it needs no permission and no endpoint. */
function embed(at: number, dimensions: Record<string, string>, metrics: Metrics): Record<string, unknown> {
  const entries = Object.entries(metrics);
  const definition = {
    Namespace: METRICS_NAMESPACE,
    Dimensions: [Object.keys(dimensions)],
    Metrics: entries.map(([Name, { unit }]) => ({ Name, Unit: unit })),
  };
  return {
    ...dimensions,
    ...Object.fromEntries(entries.map(([name, { value }]) => [name, value])),
    _aws: { Timestamp: at, CloudWatchMetrics: [definition] },
  };
}
