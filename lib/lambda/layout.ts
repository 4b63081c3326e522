// What the construct and the functions must agree on.
import { digestOf } from '../findings/identity.ts';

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
export const SHIPPED_AUTHORITIES = 'authorities.pem';

export const METRICS_NAMESPACE = 'driftwall';
export const WHOLE_RUNS_METRIC = 'WholeRuns';
export const FAILED_DELIVERIES_METRIC = 'FailedDeliveries';

/** By the id in each alarm's name. A team is told only of what leaves its own findings unchecked. */
export const ALARMS = {
  RunFailed: { summary: 'a run failed, so nothing was checked', concernsTeams: true },
  RunOverdue: { summary: 'a run is overdue', concernsTeams: true },
  DeliveryFailed: { summary: 'a digest could not be delivered', concernsTeams: false },
} as const;

/** Lambda's own limit. */
export const STEP_MINUTES = 15;
/** After this long, a burst of state writes is checked even if it is still locked or being written. */
export const MOST_SETTLE_MINUTES = 60;

/** The variables of every function, beside Lambda's own. */
export type StackVariables = {
  DRIFTWALL_BUCKET: string;
  DRIFTWALL_TOPIC: string;
  NODE_EXTRA_CA_CERTS?: string;
  /** Set for a function that runs in the user's VPC. */
  DRIFTWALL_IN_VPC?: 'true';
  /** Only for the functions that start runs: the state machine's own would depend on each other. */
  DRIFTWALL_STATE_MACHINE?: string;
};

/** A name that the functions can work out, since Lambda's 4 KB of variables would not hold many ARNs. */
export function teamTopicName(stackName: string, team: string): string {
  return `${stackName}-${team.replace(/[^\w-]+/g, '-')}-${digestOf(team)}`;
}

export function gateFunctionName(stackName: string): string {
  return `${stackName}-invoke`;
}
