import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { DEFAULT_CONFIG_FILE } from '../config/load.ts';
import { parseS3Uri } from '../state/uri.ts';
import { listSome } from '../text.ts';
import { INSTALL_CDK } from '../version.ts';
import type { Draft } from './drafts.ts';
import { isThere, writeNew } from './files.ts';
import { SECRET_PREFIX } from './render.ts';

/** A command that says so by its exit code alone, in any shell. */
const HAS_CDK = `node -e "try { require.resolve('aws-cdk-lib') } catch { process.exit(1) }"`;

/** Writes a `cdk.json` beside the configuration, so that `npx cdk deploy` works there. Gives what to tell the user. */
export async function prepareDeploying(configFile: string, drafts: readonly Draft[]): Promise<string[]> {
  const file = join(dirname(configFile), 'cdk.json');
  if (await isThere(file)) {
    return [`${file} is left as it is. To deploy from that app, add the construct from "driftwall/cdk" to it.`];
  }
  const hasDriftwall = isInstalled('driftwall', file);
  const installsCdk = hasDriftwall && !isInstalled('aws-cdk-lib', file);
  const config = basename(configFile);
  const settings = {
    // With --no, npx runs what is installed, and never fetches a package of that name.
    app: 'npx --no driftwall-app',
    ...(installsCdk && { build: `${HAS_CDK} || ${INSTALL_CDK}` }),
    notices: false,
    versionReporting: false,
    context: { 'cli-telemetry': false, ...(config !== DEFAULT_CONFIG_FILE && { config }) },
  };
  await writeNew(file, `${JSON.stringify(settings, undefined, 2)}\n`);

  const secrets = listSome(drafts.map(({ name }) => SECRET_PREFIX + name));
  const hasLocalState = drafts.some(({ sources }) => sources.some(({ uri }) => !parseS3Uri(uri)));
  const steps = [
    !hasDriftwall && 'Install driftwall in that folder with npm.',
    `Store each login in Secrets Manager, as the secret ${secrets}.`,
    hasLocalState && 'Move the states to S3.',
    'Set "network" and "notify".',
    `Run "npx cdk bootstrap" once, then "npx cdk deploy".${installsCdk ? ' The first installs the CDK in this project.' : ''}`,
  ];
  return [
    `Wrote ${file}. To run the check every night on AWS:`,
    ...steps.flatMap((step) => (step ? `  - ${step}` : [])),
  ];
}

/** Whether a program at `from` could load the package. */
function isInstalled(name: string, from: string): boolean {
  try {
    createRequire(resolve(from)).resolve(`${name}/package.json`);
    return true;
  } catch {
    return false;
  }
}
