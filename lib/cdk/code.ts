import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { globSync } from 'tinyglobby';
import type { Config } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import { SHIPPED_AUTHORITIES, SHIPPED_CONFIG, SHIPPED_FILES } from '../lambda/layout.ts';
import { isInS3 } from './arns.ts';
import { readText } from './deployable-config.ts';
import { functionsFolder } from './installation.ts';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The built functions, with the configuration and the files that it names. No bundler and no Docker runs here. */
export function createCode(scope: Construct, config: Config): Code {
  const folder = resolve(Stage.of(scope)?.outdir ?? '', `driftwall.${scope.node.addr}`);
  rmSync(folder, { recursive: true, force: true });
  cpSync(functionsFolder(), folder, { recursive: true });
  const root = commonFolder(config);
  write(join(folder, SHIPPED_CONFIG), JSON.stringify(ship(config, root, join(folder, SHIPPED_FILES))));
  if (config.stack.ca) copyCertificates(resolve(config.folder, config.stack.ca), join(folder, SHIPPED_AUTHORITIES));
  preflight(folder, root);
  // Lambda runs as another user, and the zip keeps each file's mode, which a umask such as 027 has narrowed.
  for (const file of globSync('**', { cwd: folder, dot: true, absolute: true })) chmodSync(file, 0o644);
  return Code.fromAsset(folder);
}

/** The nearest folder that holds the configuration and every file that it names. */
function commonFolder({ folder, targets, policies, waivers }: Config): string {
  const paths = [...targets.flatMap(({ tls }) => tls?.ca ?? []), ...policies, waivers ?? '.'];
  const climbs = paths.map((path) => relative(folder, resolve(folder, path)).split(sep).lastIndexOf('..') + 1);
  return resolve(folder, '../'.repeat(Math.max(...climbs)));
}

/** Copies those files as they lie under `root`, so that a message from the stack names them as the user does. */
function ship(
  { folder, targets, policies, waivers, reports, ...rest }: Config,
  root: string,
  destination: string,
): Config {
  const portable = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/') || '.';
  const place = (path: string, copy: (from: string, to: string) => void): string => {
    const from = resolve(folder, path);
    copy(from, join(destination, relative(root, from)));
    return isAbsolute(path) || path.includes('\\') ? portable(folder, from) : path;
  };
  return {
    ...rest,
    folder: portable(root, folder),
    targets: targets.map(({ tls, ...target }) => ({
      ...target,
      tls: tls?.ca ? { ...tls, ca: place(tls.ca, copyCertificates) } : tls,
    })),
    policies: policies.map((path) => place(path, copyYaml)),
    waivers: waivers && !isInS3(waivers) ? place(waivers, copyYaml) : waivers,
    // A folder serves "driftwall check" alone.
    reports: reports && isInS3(reports) ? reports : undefined,
  };
}

/** A PEM file can hold a private key as well, which must stay behind. */
function copyCertificates(from: string, to: string): void {
  const certificates = readText(from).match(CERTIFICATE);
  if (!certificates) throw new DriftwallError(`${from} holds no certificate. "ca" must name a file in PEM format.`);
  write(to, `${certificates.join('\n')}\n`);
}

function copyYaml(from: string, to: string): void {
  const isFolder = statSync(from, { throwIfNoEntry: false })?.isDirectory();
  if (isFolder) mkdirSync(to, { recursive: true });
  const names = isFolder ? globSync('**/*.{yaml,yml}', { cwd: from, caseSensitiveMatch: false }) : [''];
  for (const name of names) write(join(to, name), readText(join(from, name)));
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** Policies and waivers load asynchronously and a construct cannot wait, so the shipped code loads them in a child. */
function preflight(codeFolder: string, root: string): void {
  const { status, stderr } = spawnSync(process.execPath, [join(codeFolder, 'preflight.mjs')], { encoding: 'utf8' });
  if (status === 0) return;
  throw new DriftwallError(stderr.replaceAll(join(codeFolder, SHIPPED_FILES), root).trim());
}
