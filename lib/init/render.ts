import { unique } from '../collections.ts';
import type { EnvironmentNames } from '../config/credentials.ts';
import type { StateSource } from '../config/schema.ts';
import { loadPlatform } from '../platforms/index.ts';
import { listSome, plural, printable } from '../text.ts';
import { type Draft, organisationsOf } from './drafts.ts';

export const SECRET_PREFIX = 'driftwall/';

const HEAD = `# What driftwall checks. Relative paths start from this file's folder.
# Run "driftwall check" to compare each target with its states.
targets:`;

const TAIL = `# Where reports and history are kept, so that each run can say what is new: a folder, or s3://bucket/prefix.
# reports: ./reports

# Accepted findings, each with a reason and an expiry. "driftwall baseline" writes today's.
# waivers: ./waivers.yaml

# Your own checks and flows: files or folders.
# policies: [./policies]

# The addresses that count as inside. Default: the private ranges.
# internal: [10.0.0.0/8]

# For "npx cdk deploy". The stack reads each login from Secrets Manager, under this prefix and the target's name.
secretPrefix: ${SECRET_PREFIX}

# The subnets from which the stack can reach the managers.
# network: { vpc: vpc-0a1b2c3d, subnets: [subnet-0a1b2c3d] }

# Who hears of news, and of a run that failed.
# notify: { email: [network-team@example.com] }
`;

/** Lines of a configuration, and what a person must still do about them. */
interface Section {
  lines: string[];
  todo?: string;
}

export async function renderConfig(drafts: readonly Draft[]): Promise<{ text: string; todo: string[] }> {
  const targets = await Promise.all(drafts.map(renderTarget));
  return {
    text: `${HEAD}\n${[...targets.map(({ text }) => text), TAIL].join('\n\n')}`,
    todo: targets.flatMap(({ todo }) => todo),
  };
}

export function describeHoldings({ instances }: Draft): string {
  const states = unique(instances.map(({ state }) => state));
  return `${plural(instances.length, 'resource')} in ${plural(states.length, 'state')}`;
}

async function renderTarget(draft: Draft): Promise<{ text: string; todo: string[] }> {
  const { title, environment } = await loadPlatform(draft.kind);
  const sections = [
    urlSection(draft),
    providerSection(draft),
    organisationSection(draft),
    credentialsSection(draft, environment),
    tlsSection(draft),
    { lines: ['states:', ...draft.sources.map((source) => `  - ${renderSource(source)}`)] },
  ];
  const lines = [
    `# ${title}: ${describeHoldings(draft)}.`,
    `- name: ${draft.name}`,
    `  kind: ${draft.kind}`,
    ...sections.flatMap((section) => section.lines.map((line) => `  ${line}`)),
  ];
  return {
    // Inside quotes an escape reads back as the character. In a comment it keeps a line break from ending the comment.
    text: lines.map((line) => `  ${printable(line)}`).join('\n'),
    todo: sections.flatMap(({ todo }) => (todo ? `${draft.name}: ${todo}` : [])),
  };
}

/** JSON's quoting is valid YAML, whatever the text. */
function quote(text: string): string {
  return JSON.stringify(text);
}

function urlSection({ name, url }: Draft): Section {
  if (url) return { lines: [`url: ${quote(url)}`] };
  // No name under .invalid resolves, so a forgotten placeholder sends no credential anywhere.
  return {
    lines: [`url: https://${name.slice(0, 50)}.example.invalid # TODO: the manager's URL`],
    todo: 'fill in "url".',
  };
}

function providerSection({ provider }: Draft): Section {
  if (!provider) return { lines: [] };
  const note =
    '# Only the resources of this alias. If all aliases reach one manager, keep one target without this key.';
  return { lines: [note, `provider: ${quote(provider)}`] };
}

function organisationSection(draft: Draft): Section {
  if (draft.kind !== 'vcd') return { lines: [] };
  const [org, ...others] = organisationsOf(draft);
  if (!org) return { lines: ['org: my-org # TODO: the organisation to log in to'], todo: 'fill in "org".' };
  if (others.length === 0) return { lines: [`org: ${quote(org)}`] };
  const todo = `the states also name ${listSome(others)}. Check that "org" is the one to log in to.`;
  return { lines: [`org: ${quote(org)} # TODO: ${todo}`], todo };
}

function credentialsSection({ name, kind, provider }: Draft, { username, password, token }: EnvironmentNames): Section {
  // Another manager seldom has the same password, and a wrong one can lock the account.
  const suffix = provider?.includes('.') ? name.slice(kind.length).toUpperCase().replaceAll('-', '_') : '';
  const fields = Object.entries(username && password ? { username, password } : { token });
  const variables = fields.map(([field, names]) => [field, `${names?.[0]}${suffix}`] as const);
  const setting = `credentials: { env: { ${variables.map((pair) => pair.join(': ')).join(', ')} } }`;
  const lines = suffix
    ? [setting]
    : ["# Left out, the Terraform provider's own environment variables are used.", `# ${setting}`];
  return {
    lines,
    todo: `set ${listSome(variables.map(([, variable]) => variable))} for a read-only account.`,
  };
}

function tlsSection({ fingerprint }: Draft): Section {
  if (!fingerprint) return { lines: ['# For a private authority: tls: { ca: ./ca.pem }'] };
  const setting = `tls: { fingerprint: ${quote(fingerprint.value)} }`;
  if (fingerprint.isConfirmed) return { lines: [setting] };
  return {
    lines: [
      '# TODO: nobody has confirmed this fingerprint. Uncomment it if the manager displays the same.',
      `# ${setting}`,
    ],
    todo: 'confirm the fingerprint and uncomment "tls", or give its authority as "tls.ca".',
  };
}

function renderSource(source: StateSource): string {
  const settings = Object.entries(source).flatMap(([key, value]) =>
    typeof value === 'string' ? `${key}: ${quote(value)}` : [],
  );
  return settings.length > 1 ? `{ ${settings.join(', ')} }` : quote(source.uri);
}
