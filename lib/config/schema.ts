import * as z from 'zod';
import { parseAddressRange } from '../firewall/addresses.ts';
import { PACK_NAMES, PLATFORM_KINDS } from './kinds.ts';
import { notifySettingsSchema } from './notify.ts';
import { stackSettingsSchema } from './stack.ts';
import { oneOrMore, proxyUrl, urlFault, word } from './values.ts';

export const PRIVATE_RANGES = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'];

const filled = z.string().trim().min(1, 'must not be empty');

const variableName = filled.regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable, not its value');

/** Taken for a path, a mistyped address or a `~` would become a folder of that name. */
const location = filled
  .regex(/^(?:[sS]3:\/\/[^/]|(?![A-Za-z][\w+.-]+:\/))/, 'expected s3://bucket/… or a local path')
  .regex(/^(?!~(?:\/|$))/, 'only a shell expands ~; write the whole path');

const credentialsSchema = z
  .strictObject({
    env: z
      .strictObject({
        username: variableName,
        password: variableName,
        token: variableName,
        certificate: variableName,
        key: variableName,
        clientId: variableName,
        clientSecret: variableName,
      })
      .partial()
      .optional()
      .describe('The environment variable that holds each field'),
    secret: filled.optional().describe('A Secrets Manager name or ARN that holds the fields as JSON'),
    kmsKey: filled.optional().describe("The ARN of the secret's customer-managed key, for the stack's permissions"),
  })
  .refine(({ env, secret }) => !env !== !secret, 'give either env or secret');

const tlsSchema = z
  .strictObject({
    ca: filled.optional().describe('A PEM file of the authorities to trust'),
    servername: filled.optional().describe("The name in the certificate, where it is not the URL's host"),
    fingerprint: filled
      .overwrite((text) => text.replace(/^sha-?256(?:\s*fingerprint)?\s*[:=]|[\s:]/gi, '').toUpperCase())
      .regex(/^[\dA-F]{64}$/, 'expected a SHA-256 fingerprint: 64 hexadecimal digits, with or without colons')
      .optional()
      .describe("The SHA-256 fingerprint of the manager's certificate"),
  })
  .refine(({ ca, fingerprint }) => !(ca && fingerprint), 'give either ca or fingerprint');

const stateUri = filled
  .overwrite((uri) => uri.replace(/^s3:\/\//i, 's3://'))
  .regex(
    /^(?:s3:\/\/[^/*]+\/.|(?![A-Za-z][\w+.-]+:\/\/))/,
    'expected s3://bucket/key or a local path; both take globs',
  );

const stateSourceSchema = z.strictObject({
  uri: stateUri,
  role: filled.optional().describe('The ARN of a role to assume'),
  region: filled.optional(),
  kmsKey: filled.optional().describe("The ARN of the key that encrypts the states, for the stack's permissions"),
  lockTable: filled.optional().describe("The backend's DynamoDB lock table"),
  exclude: oneOrMore(filled).optional(),
  passphrase: z
    .union([z.strictObject({ env: variableName }), z.strictObject({ secret: filled })])
    .optional()
    .describe('Where the passphrase of encrypted OpenTofu states is kept'),
});

export type StateSource = z.output<typeof stateSourceSchema>;

/** One to which credentials may be sent. */
const safeUrl = filled.superRefine((url, context) => {
  const message = urlFault(url);
  if (message) context.addIssue(message);
});

const targetSchema = z
  .strictObject({
    name: filled.max(100),
    kind: word(PLATFORM_KINDS as [(typeof PLATFORM_KINDS)[number]]),
    url: safeUrl,
    credentials: credentialsSchema.optional().describe("Default: the Terraform provider's own environment variables"),
    tls: tlsSchema.optional(),
    states: oneOrMore(z.union([stateUri.transform((uri): StateSource => ({ uri })), stateSourceSchema])).refine(
      (states) => states.length > 0,
      'name at least one state',
    ),
    provider: filled.optional().describe('Such as nsxt.prod, where a state reaches several managers through aliases'),
    timeout: z.number().positive().max(600).optional().describe('Seconds to wait for a stalled reply. Default: 25'),
    proxy: proxyUrl.optional().describe('Reach the manager through this proxy'),
    authUrl: safeUrl.optional().describe("nsx-t: where a VMware Cloud token or OAuth app logs in. Default: VMware's"),
    hitCounts: z.boolean().optional().describe("nsx-t: read each rule's hits, at one request for each policy"),
    managedElsewhere: z
      .strictObject({
        tagScopes: oneOrMore(filled).optional().describe('Another system sets the tags of these scopes'),
        creators: oneOrMore(filled).optional().describe('Another system makes objects as these users. Takes *'),
      })
      .optional(),
    org: filled.optional().describe('vcd: the organisation. vra: the same, on version 9 alone'),
    vdc: filled.optional().describe('vcd: the virtual data centre of resources whose state names none'),
    instanceUuid: filled.optional().describe('vsphere: refuse any vCenter but the one with this instance UUID'),
    eks: z
      .strictObject({ cluster: filled, region: filled.optional(), role: filled.optional() })
      .optional()
      .describe('kubernetes: log in to this EKS cluster with AWS credentials'),
  })
  .superRefine((target, context) => {
    for (const [key, ...kinds] of [
      ['authUrl', 'nsx-t'],
      ['hitCounts', 'nsx-t'],
      ['org', 'vcd', 'vra'],
      ['vdc', 'vcd'],
      ['instanceUuid', 'vsphere'],
      ['eks', 'kubernetes'],
    ] as const) {
      if (target[key] && !kinds.some((kind) => kind === target.kind)) {
        context.addIssue({
          code: 'custom',
          path: [key],
          message: `only a ${kinds.join(' target or a ')} target takes this key`,
        });
      }
    }
    // Without TLS inside the tunnel, the credentials are only as safe as the way to the proxy.
    if (/^http:/i.test(target.url) && target.proxy && urlFault(target.proxy.replace(/\/\/.*@/, '//'))) {
      context.addIssue({ code: 'custom', path: ['proxy'], message: 'a url behind a proxy must be https://' });
    }
    if (target.kind === 'vcd' && !target.org) {
      context.addIssue({ code: 'custom', path: ['org'], message: 'a vcd target needs this key' });
    }
  });

const teamSchema = z
  .strictObject({
    name: filled.max(100),
    states: oneOrMore(stateUri).default([]).describe("Globs over the targets' states"),
    tags: oneOrMore(filled).default([]).describe('SCOPE|TAG on the hand-made objects and VMs that are theirs'),
    notify: notifySettingsSchema.optional(),
  })
  .refine(({ states, tags }) => states.length + tags.length > 0, 'give states or tags, or the team owns nothing');

function withUniqueNames(noun: string): (items: readonly { name: string }[], context: z.RefinementCtx) => void {
  return (items, context) => {
    const names = items.map(({ name }) => name);
    const index = names.findIndex((name, at) => names.indexOf(name) < at);
    if (index >= 0) context.addIssue({ code: 'custom', path: [index, 'name'], message: `two ${noun} have this name` });
  };
}

export const configSchema = z.strictObject({
  targets: z.array(targetSchema).min(1, 'name at least one target').superRefine(withUniqueNames('targets')),
  teams: z.array(teamSchema).superRefine(withUniqueNames('teams')).default([]),
  policies: oneOrMore(filled).default([]).describe('Policy files, or folders of them'),
  packs: oneOrMore(word(PACK_NAMES)).default([]).describe('Compliance packs to assess'),
  waivers: location.optional().describe('A file, or s3://bucket/key'),
  internal: oneOrMore(filled.refine(parseAddressRange, 'expected an address, a CIDR or first-last'))
    .default(PRIVATE_RANGES)
    .describe('All other addresses are "outside"'),
  reports: location.optional().describe('A folder, or s3://bucket/prefix, for reports and history'),
  keepDays: z.int().positive().default(400).describe("How long each run's firewall is kept for reach --run"),
  notify: notifySettingsSchema.optional(),
  ...stackSettingsSchema.shape,
});

export type Team = z.output<typeof teamSchema>;
export type Target = z.output<typeof targetSchema>;

/** Paths in it are as the user wrote them, relative to `folder`. */
export interface Config extends z.output<typeof configSchema> {
  folder: string;
}
