import * as z from 'zod';
import { oneOrMore, word } from '../config/values.ts';
import { SEVERITIES } from '../findings/severity.ts';
import { flowPolicySchema } from './flows.ts';
import { policyTestSchema } from './testing/schema.ts';

const filled = z.string().trim().min(1, 'must not be empty');

/** YAML reads a bare `false` as a boolean. */
const expression = z.union([filled, z.boolean().transform(String)]);

const checkEntrySchema = z.strictObject({
  id: filled,
  on: filled.toLowerCase().describe("firewall-rule, or one of a platform's object types"),
  where: expression.optional().describe('CEL: which objects the check is about. Default: all'),
  require: expression.describe('CEL: what must hold for each of them'),
  severity: word(SEVERITIES).default('medium'),
  message: filled.optional().describe('Starts the title of each finding'),
  fix: filled.optional().describe('What to do about a finding'),
  targets: oneOrMore(filled).optional().describe('Default: every target that has such objects'),
});

export const policyFileSchema = z.strictObject({
  checks: oneOrMore(checkEntrySchema).default([]).describe('CEL over one kind of object'),
  flows: oneOrMore(flowPolicySchema).default([]).describe('Proved over all matching traffic'),
  tests: oneOrMore(policyTestSchema).default([]).describe('Examples for "driftwall policy test"'),
});

export type CheckEntry = z.output<typeof checkEntrySchema>;
export type PolicyFile = z.output<typeof policyFileSchema>;
