import * as z from 'zod';
import { configSchema } from '../../lib/config/schema.ts';
import { reportSchema } from '../../lib/findings/schema.ts';
import { policyFileSchema } from '../../lib/policy/schema.ts';
import { waiversFileSchema } from '../../lib/waivers/schema.ts';
import type { GeneratedFile } from './markdown.ts';

const SCHEMAS = [
  { name: 'config', title: 'driftwall.yaml', schema: configSchema },
  { name: 'policies', title: 'A driftwall policy file', schema: policyFileSchema },
  { name: 'waivers', title: 'A driftwall waivers file', schema: waiversFileSchema },
  { name: 'report', title: "driftwall's JSON report", schema: reportSchema },
];

/**
 * Draft 7 is the one that editors know best. The input side is what users write, and for the report it leaves room for
 * fields that a later version adds.
 */
export function schemaFiles(): GeneratedFile[] {
  return SCHEMAS.map(({ name, title, schema }) => {
    const { $schema, ...rest } = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', override: dropLatePattern });
    return [`schemas/${name}.schema.json`, `${JSON.stringify({ $schema, title, ...rest }, null, 2)}\n`];
  });
}

/** A pattern that applies once the text is tidied would refuse what is accepted, such as a fingerprint with colons. */
function dropLatePattern({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: z.core.$ZodType;
  jsonSchema: z.core.JSONSchema.BaseSchema;
}): void {
  if (zodSchema._zod.def.checks?.some((check) => check._zod.def.check === 'overwrite')) delete jsonSchema.pattern;
}
