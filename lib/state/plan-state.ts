import * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { resourceAddress } from './formats/address.ts';
import { parseJson } from './json.ts';
import { Configuration } from './plan-configuration.ts';
import type { PlanFile } from './plan-file.ts';

const resourceSchema = z.looseObject({
  module: z.string().optional(),
  mode: z.enum(['managed', 'data']),
  type: z.string(),
  name: z.string(),
  instances: z.array(z.looseObject({ index_key: z.union([z.string(), z.number()]).optional() })),
});

type Resource = z.output<typeof resourceSchema>;

const stateSchema = z.looseObject({ resources: z.array(resourceSchema).default([]) });

/** A new or replaced resource, as a state would hold it once it is made. */
export interface Seed {
  address: string;
  attributes: Record<string, unknown>;
}

/** The state within a saved plan, with these of the plan's resources added. Each displaces the one that it replaces. */
export function seededState(text: string, seeds: readonly Seed[], plan: PlanFile): string {
  const { data: state } = stateSchema.safeParse(parseJson(text));
  if (!state) throw new DriftwallError('The state in the saved plan is not in a form that driftwall knows.');
  const resources = new Map(state.resources.map((resource) => [resourceAddress(resource), resource]));
  const seeded = new Map(seeds.map(({ address, attributes }) => [address, attributes]));
  const written = new Configuration(plan.configuration);

  for (const { address, module_address, type, name = '', index, provider_name, deposed } of plan.resource_changes ??
    []) {
    const attributes = seeded.get(address);
    if (!attributes || deposed) continue;
    const provider = `provider["${provider_name}"]`;
    const fresh: Resource = { module: module_address, mode: 'managed', type, name, provider, instances: [] };
    const resource = resources.get(resourceAddress(fresh)) ?? fresh;
    const others = resource.instances.filter(({ index_key }) => index_key !== index);
    const instance = { index_key: index, schema_version: written.schemaVersionOf(address), attributes };
    resources.set(resourceAddress(fresh), { ...resource, instances: [...others, instance] });
  }
  return JSON.stringify({ ...state, resources: [...resources.values()] });
}
