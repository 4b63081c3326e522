import type { ReadContext } from '../../contract/platform.ts';
import { describeError } from '../../errors.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import type { Scope, Snapshot } from '../../estate/snapshot.ts';
import { hasStatus } from '../../http/failure.ts';
import { asList } from '../../json.ts';
import type { Account } from './api/session.ts';
import { type Reference, textOf } from './api/soap.ts';
import { TaggingClient } from './api/tagging.ts';
import type { Reading } from './entity.ts';
import { tag, tagCategory } from './types/tag.ts';

type TagContext = Pick<ReadContext, 'http' | 'instances' | 'snapshot' | 'target'>;

/** Tags in use that no state manages are read only so that findings and checks can name them. */
const MOST_OTHER_TAGS = 200;

const NO_SERVICE =
  "vCenter's REST API answered 404. Check that its vAPI Endpoint service runs, and that any proxy passes /rest and /api on.";
const HIDDEN_TAGS =
  'Could not tell which objects have which tags, since some tags cannot be read. Give the account the Read-only role as a global permission.';

/** Adds the tags and categories that state manages and the tags in use, and tells which tags each entity has. */
export async function readTags(
  context: TagContext,
  account: Account,
  entities: readonly Reference[],
): Promise<Reading['tagsOf']> {
  const { http, instances, snapshot } = context;
  const client = await TaggingClient.logIn(http, account).catch((error) => {
    const reason = hasStatus(error, 404) ? NO_SERVICE : describeError(error);
    for (const types of [[], [tag, tagCategory]]) {
      snapshot.couldNotRead({ ...attachmentsScope(instances), types }, `Could not read tags: ${reason}`);
    }
  });
  if (!client) return () => undefined;
  try {
    return await readWith(client, context, entities);
  } finally {
    await client.logOut();
  }
}

/** It has no types: it concerns every state, and the entities' other fields are still compared. */
function attachmentsScope(instances: TagContext['instances']): Scope {
  const usesTags = instances.some(
    ({ mode, type, attributes }) =>
      mode === 'managed' && (type.startsWith('vsphere_tag') || asList(attributes.tags).length > 0),
  );
  return { types: [], isIncidental: !usesTags };
}

async function readWith(
  client: TaggingClient,
  { instances, snapshot, target }: TagContext,
  entities: readonly Reference[],
): Promise<Reading['tagsOf']> {
  const managed = instances.filter(({ mode }) => mode === 'managed');
  const idsOf = (type: string): string[] =>
    managed.flatMap((each) => (each.type === type ? textOf(each.attributes.id) : []));
  const attached = await snapshot.attempt('which objects have which tags', attachmentsScope(instances), () =>
    client.attachedTo(entities),
  );

  // A tag that the account may not see is left out of every list, so one that is on nothing is asked for by id.
  const seen = new Set([...(attached?.values() ?? [])].flat());
  const expected = attached ? managed.flatMap(({ attributes }) => asList(attributes.tags).map(textOf)) : [];
  const needed = new Set([...idsOf('vsphere_tag'), ...expected.filter((id) => !seen.has(id))]);
  const others = [...seen].filter((id) => !needed.has(id)).sort();
  // Only its category says whether a tag is another system's.
  const needsCategories = target.managedElsewhere?.tagScopes !== undefined;
  const [unreadTags] = await Promise.all([
    addEach(client, tag, [...needed], snapshot),
    addEach(client, tagCategory, idsOf('vsphere_tag_category'), snapshot),
    addEach(client, tag, needsCategories ? others : others.slice(0, MOST_OTHER_TAGS), snapshot, { isIncidental: true }),
  ]);
  if (needsCategories) {
    const named = snapshot.objects.flatMap(({ type, form }) => (type === tag.name ? String(form.category_id) : []));
    const read = new Set(idsOf('vsphere_tag_category'));
    await addEach(
      client,
      tagCategory,
      named.filter((id) => !read.has(id)),
      snapshot,
      { isIncidental: true },
    );
  }
  const hidden = new Set(unreadTags.filter((id) => !seen.has(id)));
  if (!attached || expected.some((id) => hidden.has(id))) {
    if (attached) snapshot.couldNotRead({ types: [] }, HIDDEN_TAGS);
    return () => undefined;
  }
  return (id) => attached.get(id) ?? [];
}

/** The API has no call that reads many tags. Returns the ids that could not be read. */
async function addEach(
  client: TaggingClient,
  type: ObjectType,
  ids: readonly string[],
  snapshot: Snapshot,
  { isIncidental }: Partial<Scope> = {},
): Promise<string[]> {
  const kind = type === tag ? 'tag' : 'category';
  const outcomes = [...new Set(ids)].map(async (key) => {
    try {
      const raw = await client.get(kind, key);
      if (raw) snapshot.add(type, raw, { key, name: textOf(raw.name) });
      return [];
    } catch (error) {
      snapshot.couldNotRead(
        { types: [type], key, isIncidental },
        `Could not read ${kind} ${key}: ${describeError(error)}`,
      );
      return [key];
    }
  });
  return (await Promise.all(outcomes)).flat();
}
