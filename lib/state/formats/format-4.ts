import * as z from 'zod';
import { isRecord } from '../../json.ts';
import type { ResourceInstance } from '../types.ts';
import { indexSuffix, providerName, resourceAddress } from './address.ts';
import { damaged, parsePart } from './damage.ts';
import { attributesSchema, nestAttributes } from './flat.ts';

const stateSchema = z.object({
  resources: z
    .array(
      z.object({
        module: z.string().nullish(),
        mode: z.enum(['managed', 'data']),
        type: z.string().min(1),
        name: z.string().min(1),
        provider: z.string().nullish(),
        instances: z.array(z.unknown()).nullable(),
      }),
    )
    .nullable(),
});

const stepSchema = z.object({ value: z.unknown() });

const instanceSchema = z.object({
  index_key: z.union([z.string(), z.number()]).nullish(),
  provider: z.string().nullish(),
  status: z.string().nullish(),
  deposed: z.string().nullish(),
  attributes: attributesSchema.nullish(),
  attributes_flat: attributesSchema.nullish(),
  sensitive_attributes: z.array(z.array(stepSchema)).nullish(),
});

/** Terraform 0.12 and later, and OpenTofu. */
export function* readFormat4(
  document: unknown,
  state: string,
  keep: (type: string) => boolean,
): Iterable<ResourceInstance> {
  for (const resource of parsePart(stateSchema, document, 'it').resources ?? []) {
    const { mode, type } = resource;
    if (!keep(type)) continue;
    const address = resourceAddress(resource);
    const provider = providerName(resource.provider, type);
    for (const written of resource.instances ?? []) {
      const instance = parsePart(instanceSchema, written, 'a resource');
      const attributes = instance.attributes ?? (instance.attributes_flat && nestAttributes(instance.attributes_flat));
      if (!attributes) throw damaged('a resource has no attributes');
      yield {
        state,
        address: address + indexSuffix(instance.index_key),
        mode,
        type,
        provider: instance.provider ? providerName(instance.provider, type) : provider,
        attributes,
        sensitive: instance.sensitive_attributes?.map((steps) => sensitivePath(steps, attributes)) ?? [],
        tainted: instance.status === 'tainted',
        deposed: Boolean(instance.deposed),
      };
    }
  }
}

function sensitivePath(steps: readonly z.output<typeof stepSchema>[], attributes: unknown): (string | number)[] {
  const path: (string | number)[] = [];
  let here = attributes;
  for (const { value } of steps) {
    const key = isRecord(value) ? value.value : value;
    // A member of a set has no key to follow, so the whole set counts as sensitive.
    if (typeof key !== 'string' && typeof key !== 'number') break;
    if (Array.isArray(here) && typeof key === 'string') break;
    // Terraform's paths skip the wrapper around a dynamically typed value.
    if (isDynamic(here)) {
      path.push('value');
      here = here.value;
    }
    path.push(key);
    here = typeof here === 'object' && here !== null ? Reflect.get(here, key) : undefined;
  }
  return path;
}

function isDynamic(value: unknown): value is { value: unknown } {
  return isRecord(value) && 'value' in value && Array.isArray(value.type) && Object.keys(value).length === 2;
}
