import type { ReadContext } from '../../../contract/platform.ts';
import { LiveEstate } from '../../../estate/estate.ts';
import { nounOf } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { compareText } from '../../../text.ts';
import type { NsxClient } from '../client.ts';
import { addOtherObjects } from '../light/read.ts';
import { logIn } from '../login.ts';
import { GLOBAL, isProject, LOCAL } from '../paths.ts';
import { typeOf } from '../types/index.ts';
import { space } from '../types/settings.ts';
import { markAntreaPolicies } from './antrea.ts';
import { addDeleted } from './deleted.ts';
import { readWhatStateNeeds } from './details.ts';
import { warnOfUnmodelled } from './doubt.ts';
import { addExclusions, readExclusions } from './exclusions.ts';
import { readHits } from './hits.ts';
import { readHosts } from './hosts.ts';
import { identityOf, latestWriterOf } from './identity.ts';
import { addVms, readInventory } from './inventory.ts';
import { joined } from './joined.ts';
import { readManagerApi } from './manager-api.ts';
import { spareManagerApiTwins } from './manager-api-twins.ts';
import { askAboutGroups } from './members.ts';
import { type Node, Nodes } from './nodes.ts';
import { readProjects } from './projects.ts';
import { markFailedPolicies } from './realization.ts';
import { checkMembers } from './self-check.ts';
import { readSpace, type Space } from './spaces.ts';
import { addStrayTags } from './strays.ts';
import { readMainSwitch, readOtherSwitches } from './switches.ts';
import { addUnattached } from './unattached.ts';
import { placeVmsInVpcs } from './vpc-members.ts';

export async function read(context: ReadContext): Promise<void> {
  const { client, logOut } = await logIn(context);
  try {
    await readAll(client, context);
  } finally {
    await logOut?.();
  }
}

async function readAll(client: NsxClient, context: ReadContext): Promise<void> {
  const { snapshot } = context;
  const [local, global, projects, inventory] = await Promise.all([
    readSpace(LOCAL, client, context),
    readSpace(GLOBAL, client, context),
    readProjects(client, context),
    readInventory(client, snapshot),
    readMainSwitch(client, snapshot),
  ]);
  const spaces: Space[] = [
    { path: LOCAL, name: 'infra', nodes: local },
    { path: GLOBAL, name: 'the Global Manager', nodes: global },
    ...projects,
  ].filter(({ nodes }) => nodes.length > 0);
  const nodes = new Nodes(spaces.flatMap((each) => each.nodes));

  // What decides whether, and where, the rules that were read are enforced.
  const [exclusions] = await Promise.all([
    readExclusions(client, snapshot, { isFederated: global.length > 0, hasVms: inventory.vms.length > 0 }),
    readOtherSwitches(client, snapshot, spaces),
    readHosts(client, snapshot, nodes),
    markAntreaPolicies(client, nodes, context),
    markFailedPolicies(client, nodes, snapshot),
    readManagerApi(client, nodes, context),
    readWhatStateNeeds(client, nodes, context),
  ]);
  placeVmsInVpcs(spaces, nodes, inventory);
  for (const node of nodes.all) addNode(node, nodes, snapshot);
  for (const each of spaces) addSpace(each, context);
  addVms(inventory, spaces, snapshot);

  const estate = new LiveEstate(snapshot.objects);
  await Promise.all([
    askAboutGroups(client, estate, context),
    addOtherObjects(client, nodes, context),
    context.target.hitCounts && readHits(client, estate, snapshot),
  ]);
  addExclusions(exclusions, estate, context);
  addUnattached(estate, snapshot);
  warnOfUnmodelled(estate, snapshot);
  spareManagerApiTwins(nodes, context);
  addStrayTags(estate, context);
  addDeleted(estate, context);
  // Neither the tree nor parallel reads keep an order, and a report must not depend on one.
  snapshot.objects.sort((a, b) => compareText(a.key, b.key));
  await checkMembers(client, new LiveEstate(snapshot.objects), context);
}

function addNode(node: Node, nodes: Nodes, snapshot: Snapshot): void {
  const { kind, path } = node;
  const type = typeOf(kind);
  if (!type) return;
  const raw = joined(node, nodes);
  if (!path) {
    const what = `${nounOf(type)} ${raw.display_name ?? 'without a name'}`;
    snapshot.couldNotRead({ types: [type] }, `Could not read ${what}: the manager gave it neither a path nor an id.`);
    return;
  }
  const identity = identityOf(path, raw, (parent) => nodes.at(parent)?.raw);
  if ('sequence_number' in type.fields) identity.position = Number(raw.sequence_number) || 0;
  if (raw !== node.raw) identity.changedBy = latestWriterOf(raw);
  snapshot.add(type, raw, identity);
}

function addSpace({ path, name, nodes, vms, facts }: Space, { snapshot, internal }: ReadContext): void {
  const raw = {
    ...facts,
    internal,
    vms_listed: !isProject(path) || vms !== undefined,
    ports_listed: nodes.some(({ kind }) => kind.type === 'segment-port'),
  };
  snapshot.add(space, raw, { key: path, name });
}
