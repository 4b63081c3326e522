import * as z from 'zod';
import { oneOrMore, word } from '../../config/values.ts';
import { parseAddressRange } from '../../firewall/addresses.ts';
import { END_FORMS, parseEnd, parseService, SERVICE_FORMS } from '../../firewall/selectors.ts';

const filled = z.string().trim().min(1, 'must not be empty');
const addresses = oneOrMore(filled.refine(parseAddressRange, 'expected an address, a CIDR or first-last'));
const ends = oneOrMore(filled.refine(parseEnd, `expected ${END_FORMS}`)).describe(`${END_FORMS}; or a list`);

const ruleSchema = z.strictObject({
  name: filled,
  action: word(['allow', 'deny']),
  from: ends.default(['any']),
  to: ends.default(['any']),
  applied_to: ends.default(['any']),
  service: oneOrMore(filled.refine(parseService, `expected ${SERVICE_FORMS}`)).default(['any']),
  direction: word(['in', 'out', 'both']).default('both'),
  enabled: z.boolean().default(true),
  logged: z.boolean().default(false),
  managed: z.boolean().default(true),
  description: z.string().optional(),
  notes: z.string().optional(),
  tags: oneOrMore(filled.regex(/\|/, 'expected SCOPE|TAG')).optional(),
  category: filled.optional(),
  policy: filled.default('example'),
});

const firewallSchema = z.strictObject({
  vms: z.record(z.string(), addresses).default({}).describe("Each VM's addresses"),
  groups: z.record(z.string(), ends).default({}).describe("Each group's members"),
  rules: oneOrMore(ruleSchema).default([]).describe('In order'),
  default: word(['allow', 'deny']).optional().describe('Adds a default rule. Without one, other traffic is allowed'),
  internal: addresses.optional().describe('Default: the private ranges'),
});

const objectSchema = z.object({ name: filled }).catchall(z.json());

export const policyTestSchema = z
  .strictObject({
    name: filled,
    policy: filled.describe('The id of a check or flow'),
    firewall: firewallSchema.optional().describe('For a flow, or a check on firewall-rule'),
    objects: oneOrMore(objectSchema).optional().describe('For any other check. A field that is left out is unset'),
    related: z.record(z.string(), oneOrMore(objectSchema)).default({}).describe('By type, objects for lookUp to find'),
    expect: word(['pass', 'fail']),
    findings: oneOrMore(filled).optional().describe('The names of exactly the rules or objects that must be at fault'),
  })
  .refine(({ firewall, objects }) => !firewall !== !objects, 'give either firewall or objects')
  .refine(({ expect, findings }) => expect === 'fail' || !findings?.length, {
    path: ['findings'],
    message: 'a test that expects a pass can have no findings',
  });

export type PolicyTest = z.output<typeof policyTestSchema>;
export type ExampleFirewall = z.output<typeof firewallSchema>;
export type ExampleObject = z.output<typeof objectSchema>;
