import type { ReadContext } from '../../../contract/platform.ts';
import { asList } from '../../../estate/codecs.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { recordsIn } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import type { NsxClient } from '../client.ts';
import { DETAIL_KINDS, SPACE, withDescendants } from '../kinds.ts';
import { LOCAL, spaceOf, stepsOf } from '../paths.ts';
import { BINDINGS } from './joined.ts';
import { ListReader, readList } from './lists.ts';
import type { Node, Nodes } from './nodes.ts';
import { readTree } from './tree.ts';

/** The second tree of a space. However it fails, the lists either give the same objects or say what is wrong. */
export async function readDetails(
  client: NsxClient,
  snapshot: Snapshot,
  space: string,
  main: Promise<readonly Node[]>,
): Promise<Node[]> {
  if (space !== LOCAL && !(await main).some(({ kind }) => ['Segment', 'Tier1'].includes(kind.name))) return [];
  const tree = await readTree(client, space, DETAIL_KINDS).catch(() => undefined);
  const given = new Set(tree?.map(({ kind }) => kind));
  const lacking = DETAIL_KINDS.filter((kind) => !tree || (kind.isExpected && !given.has(kind)));
  const lists = new ListReader(client, snapshot, space, lacking.flatMap(withDescendants));
  const holders = new Set(lacking.flatMap(({ parents = [] }) => parents));
  const below = (await main).flatMap(({ kind, path }) =>
    path && holders.has(kind.name) ? lists.readBelow(kind.name, path) : [],
  );
  return [tree ?? [], ...(await Promise.all([lists.readBelow(SPACE, space), ...below]))].flat();
}

/** A tree may leave out a kind without a word. So what state needs, and the tree did not give, is asked for by itself. */
export async function readWhatStateNeeds(client: NsxClient, nodes: Nodes, context: ReadContext): Promise<void> {
  const asked = new Map<string, Promise<void>>();
  const read = async (path: string): Promise<void> => {
    let parent = spaceOf(path);
    for (const { kind, path: own } of stepsOf(path)) {
      const [holder, list] = [parent, `${parent}/${kind.collection}`];
      const isGiven = (): boolean =>
        kind.parents ? nodes.below(holder, kind.name).length > 0 : nodes.hasAny(kind.name);
      if (DETAIL_KINDS.includes(kind) && !asked.has(list) && !isGiven()) {
        asked.set(
          list,
          readList(client, context.snapshot, kind, holder).then((found = []) => nodes.add(found)),
        );
      }
      await asked.get(list);
      if (!nodes.at(own)) return;
      parent = own;
    }
  };
  const managed = context.instances.filter(({ mode }) => mode === 'managed');
  const readAbsent = (paths: string[]): Promise<unknown> =>
    Promise.all(paths.filter((path) => !nodes.at(path)).map(read));
  await readAbsent(managed.flatMap(pathsNeededBy));
  await readAbsent(managed.flatMap((instance) => bgpNeededBy(instance, nodes)));
}

/** `*` stands for whatever that list holds. */
function pathsNeededBy({ type, attributes }: ResourceInstance): string[] {
  const path = String(attributes.path);
  const has = (name: string): boolean => asList(attributes[name]).length > 0;
  if (type === 'nsxt_policy_vm_tags') return recordsIn(attributes.port).map((port) => `${port.segment_path}/ports/*`);
  if (type.endsWith('_segment')) {
    const bound = Object.entries(BINDINGS).flatMap(([name, kind]) => (has(name) ? kind : []));
    return DETAIL_KINDS.filter(({ name }) => bound.includes(name)).map(({ collection }) => `${path}/${collection}/*`);
  }
  const isOnEdge = type.endsWith('_gateway') && ['bgp_config', 'edge_cluster_path', 'locale_service'].some(has);
  return [isOnEdge ? `${path}/locale-services/*` : path];
}

function bgpNeededBy({ type, attributes }: ResourceInstance, nodes: Nodes): string[] {
  if (!type.endsWith('_gateway') || asList(attributes.bgp_config).length === 0) return [];
  const locale = nodes.below(String(attributes.path), 'LocaleServices').find(({ raw }) => raw.edge_cluster_path);
  return locale ? [`${locale.path}/bgp`] : [];
}
