import type { Credentials } from '../../lib/config/credentials.ts';
import type { PlatformKind } from '../../lib/config/kinds.ts';
import type { SimulatedRequest, Simulator } from '../../lib/demo/serve.ts';

/** One platform's small estate, for the tests that every platform must pass. Each `scenario.ts` exports one. */
export interface Scenario {
  kind: PlatformKind;
  credentials: Credentials;
  /** Further keys of the target. */
  target?: Record<string, unknown>;
  /** A format-4 state with at least one instance of every resource type. */
  state: object;
  /**
   * A fresh manager that accepts only `credentials`, with pages so small that some list takes two. Unless `drifted`, it
   * gives no drift. Drifted, it gives a missing, a changed and an unmanaged object.
   */
  start(drifted: boolean): { simulator: Simulator; endSessions?(): void };
  /** Whether a request only reads, logs in or logs out, by the vendor's documentation. */
  isReadOnly(request: SimulatedRequest): boolean;
}
