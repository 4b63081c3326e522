import { unique } from '../../../collections.ts';
import type { ReadContext } from '../../../contract/platform.ts';
import { LiveEstate } from '../../../estate/estate.ts';
import { type Attributes, nounOf, type ObjectType, pick } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { compareText } from '../../../text.ts';
import { ifThere, NOT_OFFERED, NsxClient } from '../client.ts';
import { KINDS, MAIN_KINDS } from '../kinds.ts';
import { GLOBAL, idOf, isProject, LOCAL, PROJECTS, policyUrl, spaceOf } from '../paths.ts';
import { typeOf, typesOf } from '../types/index.ts';
import { space } from '../types/settings.ts';
import { addDeleted } from './deleted.ts';
import { readDetails, readWhatStateNeeds } from './details.ts';
import { identityOf } from './identity.ts';
import { addVms, readInventory, readProjectVms } from './inventory.ts';
import { joined } from './joined.ts';
import { ListReader } from './lists.ts';
import { askAboutGroups } from './members.ts';
import { type Node, Nodes } from './nodes.ts';
import { addExclusions, type ExcludeList, readExcludeList, readFirewallSwitch } from './settings.ts';
import { addStrayTags } from './strays.ts';
import { readTree } from './tree.ts';

interface SpaceRead {
  path: string;
  nodes: Node[];
  vms?: string[];
  excludeList?: ExcludeList;
}

export async function read(context: ReadContext): Promise<void> {
  const client = await NsxClient.logIn(context.http, context.credentials);
  try {
    await readAll(client, context);
  } finally {
    await client.logOut();
  }
}

async function readAll(client: NsxClient, context: ReadContext): Promise<void> {
  const { snapshot } = context;
  const readOne = (path: string): Promise<SpaceRead> => readSpace(path, client, context);
  const [local, global, projects, inventory] = await Promise.all([
    readOne(LOCAL),
    readOne(GLOBAL),
    listProjects(client, context).then((paths) => Promise.all(paths.map(readOne))),
    readInventory(client, snapshot),
    readFirewallSwitch(client, snapshot),
  ]);
  const spaces = [local, global, ...projects].filter(({ nodes }) => nodes.length > 0);
  const nodes = new Nodes(spaces.flatMap((each) => each.nodes));
  await readWhatStateNeeds(client, nodes, context);

  for (const node of nodes.all) addNode(typeOf(node.kind), node.path, joined(node, nodes), snapshot);
  for (const { path, vms, nodes: own } of spaces) {
    const name = isProject(path) ? `project ${idOf(path.replace(/\/infra$/, ''))}` : idOf(path);
    snapshot.add(
      space,
      { vms_listed: !isProject(path) || !!vms, ports_listed: own.some(({ kind }) => kind.name === 'SegmentPort') },
      { key: path, name },
    );
  }
  addVms(inventory, new Map(projects.flatMap(({ path, vms = [] }) => vms.map((vm) => [vm, path]))), snapshot);

  const estate = new LiveEstate(snapshot.objects);
  addExclusions([global.excludeList ?? [], local.excludeList ?? []].flat(), estate, context);
  await askAboutGroups(client, estate, snapshot);
  addStrayTags(estate, context);
  addDeleted(estate, context);
  // Neither the tree nor parallel reads keep an order, and a report must not depend on one.
  snapshot.objects.sort((a, b) => compareText(a.key, b.key));
}

/** The spaces of the projects that the manager lists, and of any that state names and the list hides. */
async function listProjects(client: NsxClient, { snapshot, instances }: ReadContext): Promise<string[]> {
  const scope = { types: typesOf(KINDS), under: PROJECTS };
  const listed = await snapshot.attempt('the projects', scope, () =>
    ifThere(client.list(policyUrl(PROJECTS)), NOT_OFFERED),
  );
  // The project named "default" is the manager's own space under another path.
  const ids = (listed ?? []).map((project) => String(pick(project, 'id'))).filter((id) => id !== 'default');
  const named = instances.map(({ attributes }) => spaceOf(String(attributes.path))).filter(isProject);
  return unique([...ids.map((id) => `${PROJECTS}/${id}/infra`), ...named]);
}

async function readSpace(path: string, client: NsxClient, context: ReadContext): Promise<SpaceRead> {
  const { snapshot } = context;
  const configuration = readConfiguration(path, client, context);
  // Only the manager's own space is sure to exist.
  if (path !== LOCAL && (await configuration).length === 0) return { path, nodes: [] };
  const [nodes, vms, excludeList, details] = await Promise.all([
    configuration,
    isProject(path) ? readProjectVms(client, snapshot, path) : undefined,
    isProject(path) ? undefined : readExcludeList(client, snapshot, path),
    readDetails(client, snapshot, path, configuration),
  ]);
  return { path, nodes: [...nodes, ...details], vms, excludeList };
}

/** However the tree fails, the lists either give the same objects or say what is wrong. */
async function readConfiguration(path: string, client: NsxClient, context: ReadContext): Promise<Node[]> {
  const nodes = await readTree(client, path, MAIN_KINDS).catch(() => []);
  const isWhole = path === LOCAL ? isWholeTree(nodes, context) : nodes.length > 0;
  return isWhole ? nodes : new ListReader(client, context.snapshot, path, MAIN_KINDS).readSpace();
}

/** A manager has a domain and, beside it, its built-in services. A tree that lacks either proves nothing missing. */
function isWholeTree(nodes: readonly Node[], { instances }: ReadContext): boolean {
  const isBesideDomains = (path: unknown): boolean => /^\/infra\/(?!domains\/)/.test(String(path));
  if (!nodes.some(({ kind }) => kind.name === 'Domain')) return false;
  return (
    nodes.some(({ path }) => isBesideDomains(path)) ||
    !instances.some(({ attributes }) => isBesideDomains(attributes.path))
  );
}

function addNode(type: ObjectType | undefined, path: string | undefined, raw: Attributes, snapshot: Snapshot): void {
  if (!type) return;
  if (!path) {
    const what = `${nounOf(type)} ${raw.display_name ?? 'without a name'}`;
    snapshot.couldNotRead({ types: [type] }, `Could not read ${what}: the manager gave it neither a path nor an id.`);
    return;
  }
  const position = 'sequence_number' in type.fields ? Number(raw.sequence_number) || 0 : undefined;
  snapshot.add(type, raw, { ...identityOf(path, raw), position });
}
