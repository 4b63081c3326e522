import * as z from 'zod';
import { asList, block, type Codec, isUnset, listOf, text, toSet } from '../../../estate/codecs.ts';
import type { Form, Value } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { digestOf } from '../../../findings/identity.ts';
import { isRecord, recordsIn } from '../../../json.ts';
import { wordOr } from './blocks.ts';

/** One action or condition of a layer-7 rule: its `type` as Terraform names it, and each setting that is not a default. */
export type Step = Form & { type: string };

/** Settings that mean the same when they are left out, as text. */
const DEFAULTS = new Map([
  ['case_sensitive', 'true'],
  ['match_type', 'REGEX'],
  ['inverse', 'false'],
  ['session_reused', 'IGNORE'],
  ['pass_jwt_to_pool', 'false'],
  ['variable_hash_enabled', 'false'],
]);

/** What only one side has: NSX's name for a type, and the provider's placeholders. */
const ONE_SIDED = new Set(['type', '_dummy', 'symmetric_key']);

/** These can hold a credential, such as the value of an `Authorization` header. */
const PRIVATE = new Set(['header_value', 'cookie_value', 'body_value', 'variable_value', 'public_key_content']);

/** Enough to notice an edit, and too few to tell what the value is. */
const FINGERPRINT_DIGITS = 5;

function settingsOf(source: Attributes): Form {
  const settings = Object.entries(source).flatMap(([name, raw]): [string, Value][] => {
    const items = asList(raw).map((item) => (isRecord(item) ? settingsOf(item) : String(item)));
    const value = items.length === 1 ? items[0] : toSet<Value>(items);
    if (items.length === 0 || isUnset(value) || ONE_SIDED.has(name) || DEFAULTS.get(name) === value) return [];
    return [[name, PRIVATE.has(name) ? `(hidden ${digestOf(value).slice(0, FINGERPRINT_DIGITS)})` : value]];
  });
  return Object.fromEntries(settings);
}

/** `LBSelectPoolAction` is `select_pool`. */
function terraformNameOf(type: string): string {
  const words = type.replace(/^LB|(?:Action|Condition)$/g, '');
  return words.replace(/\B[A-Z]/g, '_$&').toLowerCase();
}

/** NSX lists steps, each with a type. State has one block, with a list for each type. */
function stepsIn(block: Attributes): Step[] {
  if (typeof block.type === 'string') return [{ ...settingsOf(block), type: terraformNameOf(block.type) }];
  return Object.entries(block).flatMap(([type, steps]) =>
    recordsIn(steps).map((step) => ({ ...settingsOf(step), type })),
  );
}

const steps: Codec<Step[]> = z.transform((input: unknown) => toSet(recordsIn(input).flatMap(stepsIn)));

/** A virtual server's layer-7 rules, in the order in which they run. */
export const lbRules = listOf(
  block(
    {
      display_name: text,
      phase: wordOr('HTTP_FORWARDING'),
      match_strategy: wordOr('ANY'),
      condition: steps,
      action: steps,
    },
    { condition: 'match_conditions', action: 'actions' },
  ),
);
