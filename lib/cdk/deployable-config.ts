import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { NotifySettings } from '../config/notify.ts';
import { type Config, configSchema, type Target } from '../config/schema.ts';
import { parseYaml, type YamlPath } from '../config/yaml-file.ts';
import { DriftwallError, errorCode } from '../errors.ts';
import { decodeText } from '../text.ts';
import { isInS3 } from './arns.ts';

/** Beyond this, a run's history could pass Step Functions' 25,000 events. */
const MOST_TARGETS = 500;

const NO_VARIABLES = 'the stack cannot read your environment variables. Keep this in Secrets Manager, and write';

/** The ARNs that go into permissions, where an alias or a bare name would match nothing. */
const ARNS = {
  role: { pattern: /^arn:[\w-]+:iam::\d{12}:role\/[^*?\s]+$/, example: 'arn:aws:iam::123456789012:role/NAME' },
  key: { pattern: /^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, example: 'arn:aws:kms:REGION:123456789012:key/ID' },
};

type Fault = [path: YamlPath, message: string];

/** Reads the configuration at once, as a construct must, and refuses what a stack could not run. */
export function loadDeployableConfig(file: string): Config {
  const { value, fault } = parseYaml(readText(file), file, configSchema);
  const targets = value.targets.map((target) => withSecret(target, value.secretPrefix));
  const config = { ...value, targets, folder: dirname(resolve(file)) };
  const faults = [...faultsOf(config)].map(([path, message]) => fault(path, message).message);
  if (faults.length > 0) throw new DriftwallError(faults.join('\n'));
  return config;
}

export function readText(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new DriftwallError(`Could not read ${file} (${errorCode(error)}). Check the path and its permissions.`);
  }
}

/** So that one file serves both: "driftwall check" takes the login from variables, and the stack from a secret. */
function withSecret(target: Target, prefix: string | undefined): Target {
  if (prefix === undefined || target.credentials?.secret || target.eks) return target;
  return { ...target, credentials: { secret: prefix + target.name, kmsKey: target.credentials?.kmsKey } };
}

function* faultsOf({ targets, teams, notify, stack, reports }: Config): Generator<Fault> {
  if (targets.length > MOST_TARGETS) {
    yield [
      ['targets'],
      `one stack checks at most ${MOST_TARGETS} targets. Deploy several, each with its own stack.name`,
    ];
  }
  if (reports?.includes('://') && !isInS3(reports)) yield [['reports'], 'expected a folder, or s3://bucket/prefix'];
  for (const [index, target] of targets.entries()) yield* targetFaults(target, ['targets', index]);
  yield* notifyFaults(notify, ['notify']);
  for (const [index, team] of teams.entries()) yield* notifyFaults(team.notify, ['teams', index, 'notify']);
  for (const [index, key] of stack.kmsKeys.entries()) yield* arnFaults('key', key, ['stack', 'kmsKeys', index]);
  yield* proxyFaults(stack.proxy, ['stack', 'proxy']);
}

function* notifyFaults(notify: NotifySettings | undefined, at: YamlPath): Generator<Fault> {
  for (const [path, source] of [
    [['slack'], notify?.slack],
    [['teams'], notify?.teams],
    [['webhook', 'url'], notify?.webhook?.url],
    [['webhook', 'signingKey'], notify?.webhook?.signingKey],
  ] as const) {
    if (source?.env) yield [[...at, ...path], `${NO_VARIABLES} { secret: NAME }`];
    yield* arnFaults('key', source?.kmsKey, [...at, ...path, 'kmsKey']);
  }
}

function* targetFaults({ credentials, eks, states, proxy }: Target, at: YamlPath): Generator<Fault> {
  if (credentials?.env || !(credentials || eks)) {
    yield [[...at, 'credentials'], `${NO_VARIABLES} credentials: { secret: NAME }`];
  }
  if (/[^\w/+=.@:!-]/.test(credentials?.secret ?? '')) {
    yield [
      [...at, 'credentials'],
      "a secret's name holds only letters, digits and /_+=.@-. Write credentials: { secret: NAME }",
    ];
  }
  yield* proxyFaults(proxy, [...at, 'proxy']);
  yield* arnFaults('key', credentials?.kmsKey, [...at, 'credentials', 'kmsKey']);
  yield* arnFaults('role', eks?.role, [...at, 'eks', 'role']);
  for (const [index, { uri, role, kmsKey, passphrase }] of states.entries()) {
    const path = [...at, 'states', index];
    if (!isInS3(uri)) yield [path, 'the stack cannot read a local state. Move it to S3, and write s3://bucket/key'];
    if (passphrase && 'env' in passphrase) yield [[...path, 'passphrase'], `${NO_VARIABLES} { secret: NAME }`];
    yield* arnFaults('role', role, [...path, 'role']);
    yield* arnFaults('key', kmsKey, [...path, 'kmsKey']);
  }
}

function* proxyFaults(proxy: string | undefined, path: YamlPath): Generator<Fault> {
  if (!proxy || !new URL(proxy).password) return;
  yield [
    path,
    "the password would be shipped in the functions' code. Have the proxy admit the stack's subnets without one",
  ];
}

function* arnFaults(kind: keyof typeof ARNS, arn: string | undefined, path: YamlPath): Generator<Fault> {
  const { pattern, example } = ARNS[kind];
  if (arn && !pattern.test(arn)) yield [path, `expected the ${kind}'s whole ARN, such as ${example}`];
}
