import { PLATFORM_KINDS } from '../../lib/config/kinds.ts';
import type { Scenario } from './scenario.ts';

/** Every platform's scenario. A platform without one fails here. */
export const SCENARIOS: Scenario[] = await Promise.all(
  PLATFORM_KINDS.map(async (kind) => (await import(`../platforms/${kind}/scenario.ts`)).scenario),
);
