import * as z from 'zod';
import type { ReadContext } from '../../contract/platform.ts';
import { DriftwallError } from '../../errors.ts';
import type { Attributes } from '../../estate/object-type.ts';
import type { Identity, Snapshot } from '../../estate/snapshot.ts';
import { HttpError, hasStatus } from '../../http/failure.ts';
import { proveLogin, type Refusal } from '../../http/session.ts';
import { isRecord } from '../../json.ts';
import { identityOf, KINDS, type Kind, NAMESPACES } from './kinds.ts';
import { type Listing, list } from './list.ts';
import { authenticated } from './login.ts';
import { isBuiltIn, metadataSchema, writersOf } from './origin.ts';
import { readPluginPolicies } from './read-plugin-policies.ts';

interface Listed {
  raw: Attributes;
  identity: Identity;
}

const REFUSAL: Refusal = {
  by: 'The cluster',
  // A 403 to a known user concerns one list alone.
  when: (error) => hasStatus(error, 401) || (hasStatus(error, 403) && error.reply.text.includes('system:anonymous')),
  cure: 'Check the credentials: a token or certificate may have expired, and an EKS role needs an access entry.',
};

export async function readCluster(context: ReadContext): Promise<void> {
  const { snapshot } = context;
  const api = await authenticated(context);
  // The first list proves the login, and that the cluster can be reached.
  const namespaces = list(api, listingOf(NAMESPACES));
  const throwIfNothingIsReadable = (error: unknown): void => {
    if (REFUSAL.when?.(error) || (error instanceof HttpError && error.kind === 'other')) throw error;
  };
  await proveLogin(() => namespaces.catch(throwIfNothingIsReadable), REFUSAL);
  await Promise.all([
    ...KINDS.map((kind) => record(kind, kind === NAMESPACES ? namespaces : list(api, listingOf(kind)), snapshot)),
    readPluginPolicies(api, snapshot),
  ]);
}

async function record(kind: Kind, listing: Promise<Listed[]>, snapshot: Snapshot): Promise<void> {
  const what = kind.path.replace(/.*\//, '');
  const items = await snapshot.attempt(what, { types: [kind.type] }, () =>
    listing.catch((error) => {
      if (!hasStatus(error, 403)) throw error;
      throw new DriftwallError(
        `${error.reply.label} answered 403. Allow the account to list ${what} in all namespaces, as examples/kubernetes-rbac.yaml does.`,
      );
    }),
  );
  for (const { raw, identity } of items ?? []) snapshot.add(kind.type, raw, identity);
}

function listingOf(kind: Kind): Listing<Listed> {
  const block = z.custom<Attributes>(isRecord);
  // Without its spec, a network policy would read as one that denies everything.
  const shape =
    kind === NAMESPACES
      ? z.object({ metadata: metadataSchema })
      : z.object({ metadata: metadataSchema.extend({ namespace: z.string() }), spec: block, status: block.nullish() });
  const item = shape.transform((raw): Listed => {
    // `managedFields` is most of a reply, and is not kept.
    const { managedFields: _, ...metadata } = raw.metadata;
    const identity = identityOf(kind, metadata.name, metadata.namespace);
    const builtIn = isBuiltIn(kind, identity.key, raw);
    return { raw: { ...raw, metadata }, identity: { ...identity, builtIn, ...writersOf(raw.metadata) } };
  });
  return { path: kind.path, name: kind.name, item };
}
