import * as z from 'zod';
import type { ReadContext } from '../../contract/platform.ts';
import { DriftwallError } from '../../errors.ts';
import type { Attributes } from '../../estate/object-type.ts';
import type { Identity, Snapshot } from '../../estate/snapshot.ts';
import { HttpError, hasStatus } from '../../http/failure.ts';
import { type Page, readPages } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import type { Sender } from '../../http/types.ts';
import { isRecord } from '../../json.ts';
import { identityOf, KINDS, type Kind, NAMESPACES } from './kinds.ts';
import { authenticated } from './login.ts';
import { changedBy, isBuiltIn, metadataSchema } from './origin.ts';

/** As kubectl asks. */
const PAGE_SIZE = 500;
const MOST_RESTARTS = 2;

interface Listed {
  raw: Attributes;
  identity: Identity;
}

export async function readCluster(context: ReadContext): Promise<void> {
  const api = await authenticated(context);
  // The first list proves the login.
  const namespaces = list(api, NAMESPACES);
  await namespaces.catch(throwIfNothingIsReadable);
  await Promise.all(
    KINDS.map((kind) => record(kind, kind === NAMESPACES ? namespaces : list(api, kind), context.snapshot)),
  );
}

/** A 403 to a known user concerns one list alone. */
function throwIfNothingIsReadable(error: unknown): void {
  if (hasStatus(error, 401) || (hasStatus(error, 403) && error.reply.text.includes('system:anonymous'))) {
    throw new DriftwallError(
      `The cluster refused the login (${error.reply.label} answered ${error.reply.status}). Check the credentials: a token or certificate may have expired, and an EKS role needs an access entry.`,
    );
  }
  if (error instanceof HttpError && error.kind === 'other') throw error;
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

/** A continue token expires with the revision that it reads. Carrying on from a newer one could skip objects. */
async function list(api: Sender, kind: Kind, restarts = 0): Promise<Listed[]> {
  try {
    return await readPages(pageReader(api, kind), ({ identity }) => identity.key);
  } catch (error) {
    if (!hasStatus(error, 410)) throw error;
    if (restarts < MOST_RESTARTS) return list(api, kind, restarts + 1);
    throw new DriftwallError(
      'the list kept expiring before its last page (410). Run again when the cluster is less busy.',
    );
  }
}

function pageReader(api: Sender, kind: Kind): (cursor?: string) => Promise<Page<Listed, string>> {
  const block = z.custom<Attributes>(isRecord);
  // Without its spec, a network policy would read as one that denies everything.
  const item =
    kind === NAMESPACES
      ? z.object({ metadata: metadataSchema })
      : z.object({ metadata: metadataSchema.extend({ namespace: z.string() }), spec: block, status: block.nullish() });
  const schema = z.object({
    kind: z.literal(`${kind.name}List`).optional(),
    metadata: z
      .object({ continue: z.string().nullish(), remainingItemCount: z.number().nullish() })
      .refine((page) => page.continue || !page.remainingItemCount),
    items: z.array(item),
  });
  return async (cursor) => {
    const page = jsonOf(await api.send({ path: kind.path, query: { limit: PAGE_SIZE, continue: cursor } }), schema);
    const items = page.items.map((raw) => {
      const { managedFields: _, ...metadata } = raw.metadata;
      const identity = identityOf(kind, metadata.name, metadata.namespace);
      const origin = { builtIn: isBuiltIn(kind, identity.key, raw), changedBy: changedBy(raw.metadata) };
      // `managedFields` is most of a reply, and is not kept.
      return { raw: { ...raw, metadata }, identity: { ...identity, ...origin } };
    });
    return { items, next: page.metadata.continue || undefined };
  };
}
