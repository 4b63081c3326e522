import * as z from 'zod';
import { word } from '../config/values.ts';
import { parseYaml } from '../config/yaml-file.ts';
import { daySchema } from '../dates.ts';
import { findingSchema } from '../findings/schema.ts';
import { SEVERITIES } from '../findings/severity.ts';

export const WAIVERS_VERSION = 1;

/** The keys that choose findings. All that a waiver gives must match. */
export const SELECTORS = ['finding', 'target', 'check', 'kind', 'state', 'address', 'attribute'] as const;

const filled = z.string().trim().min(1, 'must not be empty');
const hash = filled.toLowerCase().regex(/^[\da-f]+$/, 'expected hexadecimal digits, as the report shows them');

const waiverSchema = z
  .strictObject({
    finding: hash.optional().describe("A finding's id"),
    target: filled.optional(),
    check: filled.optional().describe("A built-in's or your own id"),
    kind: word(findingSchema.shape.kind.options as ['missing']).optional(),
    state: filled
      .overwrite((state) => state.replace(/^\.\//, ''))
      .optional()
      .describe('A state as the report names it, or a glob'),
    address: filled.optional().describe('A Terraform address, or a glob'),
    attribute: filled.optional().describe('Waives changes to this attribute alone, which may be a glob'),
    digest: hash.optional().describe("The waiver lapses when the finding's digest is no longer this"),
    severity: word(SEVERITIES).optional().describe('The worst severity that it covers'),
    reason: filled,
    expires: daySchema.describe('The last day, in UTC, on which it applies'),
  })
  .refine(
    (waiver) => SELECTORS.some((key) => /[^*?.]/.test(waiver[key] ?? '')),
    `this could waive every finding; narrow it with one of ${SELECTORS.join(', ')}`,
  );

export const waiversFileSchema = z.strictObject({
  version: z
    .literal([WAIVERS_VERSION, `${WAIVERS_VERSION}`], {
      error: `this driftwall reads format ${WAIVERS_VERSION} only; upgrade it to read a later one`,
    })
    .optional(),
  waivers: z.preprocess((input) => input || [], z.array(waiverSchema)),
});

export interface Waiver extends z.output<typeof waiverSchema> {
  line: number;
  /** It names one finding, and the history has seen that resolved. */
  isSpent?: boolean;
}

export function parseWaivers(text: string, file: string): Waiver[] {
  // Read as YAML's usual types, an id such as 0012e456 would be a number.
  const { value, lineOf } = parseYaml(text, file, waiversFileSchema, 'failsafe');
  return value.waivers.map((waiver, index) => ({ ...waiver, line: lineOf(['waivers', index]) }));
}
