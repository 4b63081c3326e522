import * as z from 'zod';
import { oneOrMore, proxyUrl } from './values.ts';

export const DEFAULT_STACK_NAME = 'driftwall';

function awsId(prefix: string): z.ZodString {
  return z
    .string()
    .trim()
    .regex(new RegExp(`^${prefix}-(?:[\\da-f]{8}|[\\da-f]{17})$`), `expected an id such as ${prefix}-0a1b2c3d`);
}

function isTimeZone(timeZone: string): boolean {
  try {
    return /^[a-z]/i.test(new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);
  } catch {
    return false;
  }
}

const scheduleSchema = z.strictObject(
  {
    at: z
      .string('expected a time such as "02:00"')
      .trim()
      .regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, 'expected a time on the 24-hour clock, such as "02:00"')
      .default('02:00'),
    timeZone: z.string().trim().refine(isTimeZone, 'expected a time zone such as Europe/London').optional(),
    everyHours: z.literal([1, 2, 3, 4, 6, 8, 12, 24]).default(24),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type' ? 'expected keys such as { at: "02:00", everyHours: 24 }' : undefined,
  },
);

const networkSchema = z
  .strictObject({
    subnets: oneOrMore(awsId('subnet')).refine((subnets) => subnets.length > 0, 'name at least one subnet'),
    securityGroups: oneOrMore(awsId('sg')).default([]),
    vpc: awsId('vpc').optional().describe("The subnets' VPC, in which the stack makes a security group"),
    ports: oneOrMore(z.int().min(1).max(65_535))
      .default([])
      .describe("Further TCP ports that this group lets out, such as a private webhook's"),
  })
  .refine(({ vpc, securityGroups }) => vpc || securityGroups.length > 0, 'give vpc or securityGroups');

const stackSchema = z.strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z][A-Za-z\d-]{0,39}$/, 'expected a letter, then up to 39 letters, digits and hyphens')
    .default(DEFAULT_STACK_NAME),
  region: z
    .string()
    .regex(/^[a-z]+(?:-[a-z]+)+-\d+$/, 'expected a region such as eu-west-2')
    .optional()
    .describe("Default: the AWS profile's"),
  memory: z.int().min(512).max(10_240).default(2048).describe('Megabytes for scanning one target, and for the report'),
  concurrency: z.int().min(1).max(40).default(10).describe('How many targets are scanned at once'),
  kmsKeys: oneOrMore(z.string().trim())
    .default([])
    .describe('The ARNs of customer-managed keys that encrypt waivers, reports, lock tables, secrets or a topic'),
  notifyFromNetwork: z
    .boolean()
    .optional()
    .describe("Send digests and alarms from the scanner's subnets, to reach a webhook on a private network"),
  proxy: proxyUrl.optional().describe('HTTPS_PROXY for the functions in those subnets: calls to AWS and to webhooks'),
  noProxy: oneOrMore(z.string().trim()).optional().describe('NO_PROXY for them: domains and CIDRs'),
  ca: z.string().trim().optional().describe('A PEM file of further authorities that every function trusts'),
});

const settlingSchema = z.strictObject({
  settleSeconds: z.int().min(1).max(900).default(60).describe('How long states must go unwritten before the run'),
});

/** The keys of driftwall.yaml that only the stack reads. */
export const stackSettingsSchema = z.strictObject({
  schedule: scheduleSchema.prefault({}).describe('When the stack checks every target. Default: 02:00 UTC'),
  network: networkSchema.optional().describe('Where the function that reads the platforms runs'),
  onStateWrite: z
    .union([z.boolean().transform((isOn) => (isOn ? settlingSchema.parse({}) : undefined)), settlingSchema])
    .optional()
    .describe('Check a target whenever one of its states is written'),
  secretPrefix: z
    .string()
    .trim()
    .optional()
    .describe(
      "In the stack, a target that names no secret logs in with the secret of this prefix and the target's name",
    ),
  stack: stackSchema.prefault({}),
});
