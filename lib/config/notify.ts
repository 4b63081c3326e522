import * as z from 'zod';
import { SEVERITIES } from '../findings/severity.ts';
import { oneOrMore, word } from './values.ts';

const KEPT_ELSEWHERE = 'this is a secret, so name where it is kept: { env: VARIABLE } or { secret: NAME }';

const secretSourceSchema = z
  .strictObject(
    {
      env: z
        .string()
        .trim()
        .regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable, not its value')
        .optional(),
      secret: z
        .string()
        .trim()
        .regex(/^(?!.*:\/\/)[\w/+=.@:!-]+$/, 'expected the name or ARN of a Secrets Manager secret, not its value')
        .optional(),
      kmsKey: z
        .string()
        .optional()
        .describe("The ARN of the secret's customer-managed key, for the stack's permissions"),
    },
    { error: ({ input }) => (typeof input === 'string' ? KEPT_ELSEWHERE : undefined) },
  )
  .refine(({ env, secret }) => !env !== !secret, 'give either env or secret');

const topicArn = z
  .string()
  .trim()
  .regex(/^arn:[\w-]+:sns:[\w-]+:\d{12}:[\w-]+$/, 'expected the ARN of a standard SNS topic');

/** The `notify` key of driftwall.yaml. */
export const notifySettingsSchema = z.strictObject({
  email: oneOrMore(z.string().trim().pipe(z.email('expected an email address')))
    .optional()
    .describe('Addresses that the stack subscribes to its own topic'),
  sns: oneOrMore(topicArn).optional().describe('The ARNs of topics to publish to'),
  slack: secretSourceSchema.optional().describe("Where the incoming webhook's URL is kept"),
  teams: secretSourceSchema.optional().describe("Where the workflow's URL is kept"),
  webhook: z
    .strictObject({ url: secretSourceSchema, signingKey: secretSourceSchema })
    .optional()
    .describe('Where the URL and the key that signs each request are kept'),
  when: word(['news', 'always']).optional().describe('With "always", a run without news says so. Default: news'),
  severity: word(SEVERITIES).optional().describe('The least severity that is news. Default: low'),
});

export type NotifySettings = z.output<typeof notifySettingsSchema>;
export type SecretSource = z.output<typeof secretSourceSchema>;

/** A team's channels or, without a team, the top-level ones. */
export interface Audience {
  team?: string;
  settings: NotifySettings;
}

interface Notifying {
  notify?: NotifySettings;
}

export function audiencesOf({ notify, teams }: Notifying & { teams: (Notifying & { name: string })[] }): Audience[] {
  const ofTeams = teams.flatMap(({ name, notify: settings }) => (settings ? { team: name, settings } : []));
  return notify ? [{ settings: notify }, ...ofTeams] : ofTeams;
}

/** Every secret that sending a digest reads. */
export function secretSourcesOf({ slack, teams, webhook }: NotifySettings): SecretSource[] {
  return [slack, teams, webhook?.url, webhook?.signingKey].filter((source) => source !== undefined);
}
