import * as z from 'zod';
import { kindOfResource } from '../config/kinds.ts';
import { readUserFile } from '../config/yaml-file.ts';
import { DriftwallError } from '../errors.ts';
import { pick } from '../estate/object-type.ts';
import { isRecord } from '../json.ts';
import { withoutIndexes } from './formats/address.ts';
import { MOST_BYTES, parseJson } from './json.ts';
import type { PlannedCreate } from './types.ts';

/** Where the providers keep an object's name. */
const NAME_PATHS = ['display_name', 'name', 'metadata.0.name', 'manifest.metadata.name', 'desc'];

/** Where they keep what tells namesakes apart. */
const PLACE_PATHS = [
  'metadata.0.namespace',
  'manifest.metadata.namespace',
  'manifest.apiVersion',
  'manifest.kind',
  'vdc',
  'vapp_name',
  'vdc_group_id',
  'project_id',
];

const moduleSchema = z.object({
  resources: z.array(z.object({ address: z.string(), provider_config_key: z.string().optional() })).optional(),
  get module_calls() {
    return z.record(z.string(), z.object({ module: moduleSchema.optional() })).optional();
  },
});

const configurationSchema = z.object({
  provider_config: z.record(z.string(), z.object({ alias: z.string().optional(), full_name: z.string().optional() })),
  root_module: moduleSchema,
});

const changeSchema = z.object({
  address: z.string(),
  type: z.string(),
  change: z.object({
    actions: z.array(z.string()),
    after: z.unknown().optional(),
    after_sensitive: z.unknown().optional(),
  }),
});

const planSchema = z.object({
  format_version: z.string(),
  resource_changes: z.array(changeSchema).nullish(),
  configuration: configurationSchema.optional().catch(undefined),
});

/** What the output of `terraform show -json PLANFILE` creates or replaces on our platforms. */
export async function readPlan(file: string): Promise<PlannedCreate[]> {
  const { resource_changes, configuration } = parsePlan(await readUserFile(file, MOST_BYTES), file);
  const providers = new Map(configuration ? providersIn(configuration.root_module, '', configuration) : []);
  return (resource_changes ?? [])
    .filter(({ type, change }) => change.actions.includes('create') && kindOfResource(type))
    .map(({ address, type, change }) => {
      const [name] = Object.values(textsAt(NAME_PATHS, change));
      const place = textsAt(PLACE_PATHS, change);
      const isPlaced = Object.keys(place).length > 0;
      const provider = providers.get(withoutIndexes(address));
      return { address, type, ...(name && { name }), ...(isPlaced && { place }), ...(provider && { provider }) };
    });
}

function parsePlan(text: string, file: string): z.output<typeof planSchema> {
  const refuse = (cause: string): DriftwallError =>
    new DriftwallError(
      `${file} ${cause}. Run "terraform plan -out=tfplan", then "terraform show -json tfplan > plan.json", and give plan.json.`,
    );
  if (text.startsWith('PK')) throw refuse('is a binary plan');
  if (/^\s*\{"@level"/.test(text)) throw refuse('is the log of "terraform plan -json", not the plan');
  const document = parseJson(text);
  if (!isRecord(document)) throw refuse('is not valid JSON: it is empty, cut off or plain text');
  if ('encrypted_data' in document) throw refuse('is an encrypted plan or state');
  if ('lineage' in document || 'resources' in document) throw refuse('is a state, not a plan');
  if (!('planned_values' in document || 'resource_changes' in document)) {
    throw refuse('format_version' in document ? 'shows a state, not a plan' : 'is not a Terraform plan');
  }
  if (document.errored === true) throw refuse('is a plan that failed, and cannot have been applied');
  const { data } = planSchema.safeParse(document);
  if (!data) throw refuse('is not a Terraform plan');
  if (!/^[01]\./.test(data.format_version)) {
    throw new DriftwallError(`${file} has a plan format newer than 1. Look for a newer driftwall.`);
  }
  return data;
}

/** The texts that the plan knows and does not mark sensitive, each under the last step of its path. */
function textsAt(
  paths: readonly string[],
  { after, after_sensitive }: z.output<typeof changeSchema>['change'],
): Record<string, string> {
  const entries = paths.flatMap((path) => {
    const [text, steps] = [pick(after, path), path.split('.')];
    // A mark on a block covers all that is in it.
    const mark = steps.reduce<unknown>((marks, step) => marks === true || pick(marks, step), after_sensitive);
    return typeof text === 'string' && text && mark !== true ? [[steps.at(-1), text]] : [];
  });
  return Object.fromEntries(entries);
}

/** Each configured resource's provider, as a state would name it. */
function* providersIn(
  { resources = [], module_calls = {} }: z.output<typeof moduleSchema>,
  prefix: string,
  configuration: z.output<typeof configurationSchema>,
): Iterable<[string, string]> {
  for (const { address, provider_config_key: key = '' } of resources) {
    // Old plans do not say which provider a module was handed. Its key is then not among the configured ones.
    const provider = configuration.provider_config[key];
    if (!provider) continue;
    const name = provider.full_name?.replace(/.*\//, '') ?? key.replace(/.*:|\..*/g, '');
    yield [prefix + address, provider.alias ? `${name}.${provider.alias}` : name];
  }
  for (const [name, { module }] of Object.entries(module_calls)) {
    if (module) yield* providersIn(module, `${prefix}module.${name}.`, configuration);
  }
}
