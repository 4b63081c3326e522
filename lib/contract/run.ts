import type { Environment } from '../config/credentials.ts';
import type { Config } from '../config/schema.ts';
import type { HttpOptions } from '../http/client.ts';
import type { Sender } from '../http/types.ts';
import type { Plan } from '../state/plan-changes.ts';
import type { PlannedCreate } from '../state/types.ts';
import type { OpenStore } from '../storage/open.ts';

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
  /** Only the findings of these teams. */
  teams?: string[];
  plan?: PlannedCreate[];
  /** How many resources that plan updates or deletes, which a check does not judge. */
  planUpdates?: number;
  /** A plan to preview in the stack, in place of a check. */
  preview?: Plan;
}

/** All that a run touches outside itself. */
export interface World {
  environment: Environment;
  now(): Date;
  /** Opens the connections to one manager. */
  connect(options: HttpOptions): Sender & { close(): void };
  openStore: OpenStore;
}

export interface RunContext extends World {
  config: Config;
  request: RunRequest;
  /** Ends all reading, so that what is known can still be reported. */
  deadline?: AbortSignal;
  onProgress?(target: string, status: string): void;
}
