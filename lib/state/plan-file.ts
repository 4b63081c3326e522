import * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { isRecord } from '../json.ts';
import type { Unwanted } from '../nesting.ts';
import { parseJson } from './json.ts';
import { configurationSchema } from './plan-configuration.ts';

const changeSchema = z.object({
  address: z.string(),
  previous_address: z.string().optional(),
  module_address: z.string().optional(),
  mode: z.string().optional(),
  type: z.string(),
  name: z.string().optional(),
  index: z.union([z.string(), z.number()]).optional(),
  provider_name: z.string().optional(),
  deposed: z.string().optional(),
  change: z.object({
    actions: z.array(z.string()),
    before: z.unknown().optional(),
    after: z.unknown().optional(),
    after_unknown: z.unknown().optional(),
    before_sensitive: z.unknown().optional(),
    after_sensitive: z.unknown().optional(),
  }),
});

const planFileSchema = z.object({
  format_version: z.string(),
  resource_changes: z
    .array(changeSchema.nullable())
    .transform((all) => all.filter((one) => one !== null))
    .nullish(),
  resource_drift: z.array(changeSchema).nullish(),
  deferred_changes: z.array(z.object({ resource_change: changeSchema })).nullish(),
  variables: z.record(z.string(), z.object({ value: z.unknown().optional() })).nullish(),
  configuration: configurationSchema.optional().catch(undefined),
});

/** How many unchanged resources of each type are read. They tell which state a plan was made from. */
export const UNCHANGED_PER_TYPE = 10;

/** A plan holds each resource of its state four times, changed or not. Parsing all that would buy nothing. */
function repeats(): Unwanted {
  const counts = new Map<string | undefined, number>();
  return (key, depth, text) => {
    if (depth === 1) return key === 'planned_values' || key === 'prior_state';
    if (key !== 'resource_changes' || /"actions":\s*\[\s*"([^"]*)"/.exec(text)?.[1] !== 'no-op') return false;
    const type = /"type":\s*"([^"]*)"/.exec(text)?.[1];
    counts.set(type, (counts.get(type) ?? 0) + 1);
    return (counts.get(type) as number) > UNCHANGED_PER_TYPE;
  };
}

export type ResourceChange = z.output<typeof changeSchema>;
export type PlanFile = z.output<typeof planFileSchema>;

/** Reads the output of `terraform show -json PLANFILE`. Anything else is refused by name. */
export function parsePlan(text: string, file: string, keepsUnchanged = false): PlanFile {
  const refuse = (cause: string): DriftwallError =>
    new DriftwallError(
      `${file} ${cause}. Run "terraform plan -out=tfplan", then "terraform show -json tfplan > plan.json", and give plan.json.`,
    );
  if (text.startsWith('PK')) throw refuse('is a binary plan');
  if (/^\s*\{"@level"/.test(text)) throw refuse('is the log of "terraform plan -json", not the plan');
  const document = parseJson(text, keepsUnchanged ? undefined : repeats());
  if (!isRecord(document)) throw refuse('is not valid JSON: it is empty, cut off or plain text');
  if ('encrypted_data' in document) throw refuse('is an encrypted plan or state');
  if ('lineage' in document || 'resources' in document) throw refuse('is a state, not a plan');
  if (document.errored === true) throw refuse('is a plan that failed: it errored, and cannot be applied');
  const version = document.format_version;
  if (typeof version === 'string' && !/^[01]\./.test(version)) {
    throw new DriftwallError(
      `${file} has a plan format newer than 1, and that format version is unknown. Look for a newer driftwall.`,
    );
  }
  if (!('planned_values' in document || 'resource_changes' in document)) {
    throw refuse(version ? 'shows a state, not a plan' : 'is not a Terraform plan');
  }
  const { data } = planFileSchema.safeParse(document);
  if (!data) throw refuse('is not a Terraform plan');
  return data;
}
