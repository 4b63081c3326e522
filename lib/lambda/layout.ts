// What the construct and the functions must agree on.

/** In the stack's bucket: reports and history, unless the configuration names another place in S3. */
export const REPORTS_PREFIX = 'reports/';
/** In the stack's bucket: what the steps of a run pass to each other. */
export const WORK_PREFIX = 'work/';

/** Under `WORK_PREFIX`, each kind of file has a prefix of its own, so that each function is granted only its own. */
export const WORK = {
  /** The state writes that await a run. */
  burst: 'burst/',
  /** What `driftwall invoke`, or a burst that has settled, asked for. */
  asks: 'asks/',
  requests: 'requests/',
  scans: 'scans/',
  results: 'results/',
} as const;

/** Beside the functions' code: the configuration, and the files that it names. */
export const SHIPPED_CONFIG = 'driftwall.json';
export const SHIPPED_FILES = 'files';

export const METRICS_NAMESPACE = 'driftwall';
export const WHOLE_RUNS_METRIC = 'WholeRuns';

/** Lambda's own limit. */
export const STEP_MINUTES = 15;
/** After this long, a burst of state writes is checked even if it is still locked or being written. */
export const MOST_SETTLE_MINUTES = 60;

/** The variables of every function, beside Lambda's own. */
export type StackVariables = {
  DRIFTWALL_BUCKET: string;
  DRIFTWALL_TOPIC: string;
  /** Only for the functions that start runs: the state machine's own would depend on each other. */
  DRIFTWALL_STATE_MACHINE?: string;
};

export function gateFunctionName(stackName: string): string {
  return `${stackName}-invoke`;
}
