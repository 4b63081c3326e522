import * as z from 'zod';
import type { ResourceInstance } from '../types.ts';
import { indexSuffix, providerName, resourceAddress } from './address.ts';
import { damaged, parsePart } from './damage.ts';
import { attributesSchema, nestAttributes } from './flat.ts';

const RESOURCE_KEY = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d+))?$/;

const stateSchema = z.object({
  modules: z.array(z.object({ path: z.array(z.string()), resources: attributesSchema.nullable() })),
});

const objectSchema = z.object({
  id: z.string(),
  attributes: attributesSchema.nullish(),
  tainted: z.boolean().nullish(),
});

const resourceSchema = z.object({
  provider: z.string().nullish(),
  primary: objectSchema.nullable(),
  deposed: z.array(objectSchema.nullable()).nullish(),
});

/** Terraform 0.7 to 0.11. */
export function* readFormat3(
  document: unknown,
  state: string,
  keep: (type: string) => boolean,
): Iterable<ResourceInstance> {
  for (const { path, resources } of parsePart(stateSchema, document, 'it').modules) {
    const module = path
      .slice(1)
      .map((name) => `module.${name}`)
      .join('.');
    for (const [key, written] of Object.entries(resources ?? {})) {
      const [, data, type, name, index] = RESOURCE_KEY.exec(key) ?? [];
      if (!type || !name) throw damaged('a resource has no type and name');
      if (!keep(type)) continue;
      const mode = data ? 'data' : 'managed';
      const address = resourceAddress({ module, mode, type, name }) + indexSuffix(index ? Number(index) : undefined);
      const { provider, primary, deposed } = parsePart(resourceSchema, written, 'a resource');
      for (const object of [primary, ...(deposed ?? [])]) {
        if (!object) continue;
        yield {
          state,
          address,
          mode,
          type,
          provider: providerName(provider, type),
          attributes: nestAttributes({ id: object.id, ...object.attributes }),
          sensitive: [],
          tainted: object.tainted ?? false,
          deposed: object !== primary,
        };
      }
    }
  }
}
