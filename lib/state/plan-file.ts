import * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { isRecord } from '../json.ts';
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
  resource_changes: z.array(changeSchema).nullish(),
  resource_drift: z.array(changeSchema).nullish(),
  deferred_changes: z.array(z.object({ resource_change: changeSchema })).nullish(),
  variables: z.record(z.string(), z.object({ value: z.unknown().optional() })).nullish(),
  configuration: configurationSchema.optional().catch(undefined),
});

/** Each lists every resource once more. They are half of a plan, and parsing them would buy nothing. */
const REPEATS = ['planned_values', 'prior_state'];

export type ResourceChange = z.output<typeof changeSchema>;
export type PlanFile = z.output<typeof planFileSchema>;

/** Reads the output of `terraform show -json PLANFILE`. Anything else is refused by name. */
export function parsePlan(text: string, file: string): PlanFile {
  const refuse = (cause: string): DriftwallError =>
    new DriftwallError(
      `${file} ${cause}. Run "terraform plan -out=tfplan", then "terraform show -json tfplan > plan.json", and give plan.json.`,
    );
  if (text.startsWith('PK')) throw refuse('is a binary plan');
  if (/^\s*\{"@level"/.test(text)) throw refuse('is the log of "terraform plan -json", not the plan');
  const document = parseJson(text, REPEATS);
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
