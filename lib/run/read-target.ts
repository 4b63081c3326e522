import { resolve } from 'node:path';
import { type Credentials, resolveCredentials } from '../config/credentials.ts';
import type { Target } from '../config/schema.ts';
import { readUserFile } from '../config/yaml-file.ts';
import type { RunContext } from '../contract/run.ts';
import { DriftwallError, describeError } from '../errors.ts';
import type { ObjectRef } from '../estate/form.ts';
import { Snapshot } from '../estate/snapshot.ts';
import type { TlsSettings } from '../http/agent.ts';
import type { Sender } from '../http/types.ts';
import { type LiveTarget, liveTargetOf } from '../judge/reading.ts';
import { Secrets } from '../judge/secrets.ts';
import { loadPlatform } from '../platforms/index.ts';
import type { ResourceInstance } from '../state/types.ts';
import { plural } from '../text.ts';

type ReadingContext = Omit<RunContext, 'request'>;

/** Reads a target's platform. It throws when nothing can be read. */
export async function readTarget(
  context: ReadingContext,
  target: Target,
  instances: readonly ResourceInstance[],
  objectsBehindFindings: (live: LiveTarget) => readonly ObjectRef[] = () => [],
): Promise<LiveTarget> {
  const platform = await loadPlatform(target.kind);
  const credentials = await resolveCredentials(target, platform.environment, context.environment);
  // A manager's error text may quote what it was sent.
  const secrets = new Secrets(
    [credentials.password, credentials.token, credentials.clientSecret].filter((secret) => secret !== undefined),
  );
  const scrub = (text: string): string => secrets.mask(text);
  let replies = 0;
  const tls = await tlsSettings(target, credentials, context.config.folder);
  const clients: { close(): void }[] = [];
  const connect = (url: string): Sender => {
    const client = context.connect({
      ...platform.limits,
      url,
      proxy: target.proxy,
      // A pin, an authority and a client certificate are the manager's own.
      tls: new URL(url).hostname === new URL(target.url).hostname ? tls : undefined,
      timeoutSeconds: target.timeout,
      deadline: context.deadline,
      onReply: () => context.onProgress?.(target.name, `reading ${platform.title}: ${plural(++replies, 'request')}`),
    });
    clients.push(client);
    return client;
  };
  const snapshot = new Snapshot();
  let latest: { revision: number; live: LiveTarget } | undefined;
  const soFar = (): LiveTarget => {
    if (latest?.revision !== snapshot.revision) {
      for (const unread of snapshot.unread) unread.message = scrub(unread.message);
      snapshot.warnings.splice(0, Number.POSITIVE_INFINITY, ...snapshot.warnings.map(scrub));
      latest = { revision: snapshot.revision, live: liveTargetOf(platform, snapshot, target) };
    }
    return latest.live;
  };
  try {
    await platform.read({
      target,
      credentials,
      http: connect(target.url),
      connect,
      environment: context.environment,
      instances,
      internal: context.config.internal,
      snapshot,
      now: context.now(),
      objectsBehindFindings: () => objectsBehindFindings(soFar()),
    });
  } catch (error) {
    throw new DriftwallError(scrub(describeError(error)));
  } finally {
    for (const client of clients) client.close();
  }
  return soFar();
}

async function tlsSettings({ tls }: Target, { certificate, key }: Credentials, folder: string): Promise<TlsSettings> {
  const ca = tls?.ca && (await readUserFile(resolve(folder, tls.ca)));
  if (ca !== undefined && !ca.includes('-----BEGIN CERTIFICATE-----')) {
    throw new DriftwallError(
      `${tls?.ca} holds no PEM certificate. Convert a DER file with "openssl x509 -inform der".`,
    );
  }
  return { ...tls, ca, certificate, key };
}
