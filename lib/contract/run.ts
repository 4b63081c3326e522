import type { Environment } from '../config/credentials.ts';
import type { Config } from '../config/schema.ts';
import type { PlannedCreate } from '../state/types.ts';

/** What to check. It is plain JSON, so that it can travel to the stack. */
export interface RunRequest {
  /** Letters, digits, `-` and `_`. */
  id: string;
  /** ISO 8601. */
  startedAt: string;
  /** Only these targets. */
  targets?: string[];
  /** Only what involves these states: one team's gate. */
  states?: string[];
  plan?: PlannedCreate[];
}

/** What a run needs from the world around it. */
export interface RunContext {
  config: Config;
  request: RunRequest;
  environment: Environment;
  now(): Date;
  /** Ends all reading, so that what is known can still be reported. */
  deadline?: AbortSignal;
  onProgress?(target: string, status: string): void;
}
