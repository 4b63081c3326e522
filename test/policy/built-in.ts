import { FIREWALL_CHECKS } from '../../lib/policy/builtin/index.ts';
import { outcomesOf } from '../firewall/parts.ts';

/** Runs the built-in firewall check with this id. */
export const run = (id, model, options) =>
  outcomesOf(
    FIREWALL_CHECKS.find((check) => check.id === id),
    model,
    options,
  );
