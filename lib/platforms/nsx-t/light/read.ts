import * as z from 'zod';
import { groupBy } from '../../../collections.ts';
import type { ReadContext } from '../../../contract/platform.ts';
import { foreignScopeTest } from '../../../drift/foreign-tags.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { ifThere } from '../../../http/failure.ts';
import { isRecord, recordsAt } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import type { NsxClient } from '../client.ts';
import { collectionOf, isVpc, policyUrl, spaceOf } from '../paths.ts';
import { lastWriterOf } from '../read/identity.ts';
import type { Nodes } from '../read/nodes.ts';
import { resourceTypes } from '../types/index.ts';
import { editedAttributes } from './edits.ts';
import { holderOf, nameOf, otherObject, ownPathOf } from './type.ts';

/** Past this many lists, the whole tree of a space is the cheaper way. */
const MOST_LISTS = 10;

const COMPARED_IN_FULL = new Set(resourceTypes.flatMap(({ names }) => names));

/** Adds an `other-object` for each resource that has a policy path and no field table, unless it is gone. */
export async function addOtherObjects(client: NsxClient, nodes: Nodes, context: ReadContext): Promise<void> {
  const { instances, snapshot, target } = context;
  const light = instances.filter(
    (each) => each.mode === 'managed' && !each.deposed && !COMPARED_IN_FULL.has(each.type),
  );
  const owners = groupBy(light.filter(ownPathOf), ({ attributes }) => String(attributes.path));
  const listed = await readInBulk(
    client,
    [...owners.keys()].filter((path) => !nodes.at(path)),
  );
  const isForeign = foreignScopeTest(target.managedElsewhere?.tagScopes);

  const add = async (path: string, resources: ResourceInstance[]): Promise<void> => {
    const known = nodes.at(path)?.raw ?? listed.get(path);
    const holder = holderOf(path);
    // Below a gateway that is gone, NSX may call the path invalid.
    const absent = holder && !nodes.at(holder.key) ? [400, 404] : [404];
    const live = known && !lacksChildren(resources, known) ? known : await ifThere(client.object(path), absent);
    if (!live || live.marked_for_delete === true) return;
    const edited = resources.flatMap(({ attributes }) => editedAttributes(attributes, live, isForeign));
    const revision = [live, ...recordsAt(live, 'rules')].map(({ _revision }) => _revision).join('.');
    const identity = {
      key: path,
      name: nameOf(resources[0] as ResourceInstance),
      parent: holder,
      changedBy: lastWriterOf(live),
    };
    snapshot.add(otherObject, { edited, revision }, identity);
  };
  await Promise.all(
    [...owners].map(([path, resources]) =>
      snapshot.attempt(path, { types: [otherObject], key: path }, () => add(path, resources)),
    ),
  );
}

/** Rules and entries are objects of their own, which lists and trees leave out of the object that holds them. */
function lacksChildren(resources: readonly ResourceInstance[], live: Attributes): boolean {
  return resources.some(
    ({ attributes }) =>
      ('rule' in attributes && /Policy$/.test(String(live.resource_type)) && !live.rules) ||
      ('l7_access_entry' in attributes && !live.l7_access_entries),
  );
}

/**
 * As many of these objects as a few requests give. A failure here loses nothing: whatever is not among them is asked
 * for by itself, and only that answer can prove it gone.
 */
async function readInBulk(client: NsxClient, paths: readonly string[]): Promise<Map<unknown, Attributes>> {
  const found = new Map<unknown, Attributes>();
  const keep = (items: readonly unknown[]): void => {
    for (const item of items.filter(isRecord)) found.set(item.path, item);
  };
  const readSpace = async ([space, own]: [string, string[]]): Promise<void> => {
    const inTree = own.filter((path) => path.startsWith(`${space}/`) && !isVpc(path));
    if (groupBy(inTree, collectionOf).size > MOST_LISTS) keep(await wholeTree(client, space).catch(() => []));
    const lists = [
      ...groupBy(
        own.filter((path) => !found.has(path)),
        collectionOf,
      ),
    ].filter(([, { length }]) => length > 1);
    await Promise.all(lists.map(async ([list]) => keep(await client.list(policyUrl(list)).catch(() => []))));
  };
  await Promise.all([...groupBy(paths, spaceOf)].map(readSpace));
  return found;
}

async function wholeTree(client: NsxClient, space: string): Promise<Attributes[]> {
  const request = { path: policyUrl(space), query: { filter: 'Type-' }, mayStall: true };
  const objects = [await client.get(request, z.custom<Attributes>(isRecord))];
  for (const object of objects) {
    for (const wrapper of recordsAt(object, 'children')) objects.push(...Object.values(wrapper).filter(isRecord));
  }
  return objects;
}
