import * as z from 'zod';
import { groupBy } from '../../collections.ts';
import type { ReadContext } from '../../contract/platform.ts';
import type { ResourceType } from '../../drift/types.ts';
import type { LiveObject } from '../../estate/form.ts';
import { nounOf } from '../../estate/object-type.ts';
import type { Snapshot } from '../../estate/snapshot.ts';
import { textAt } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { type Collection, connect, type Item, itemSchema, type VraClient } from './client.ts';
import { failureReason } from './reason.ts';
import { blueprintResource } from './types/blueprint.ts';
import { deployment, deploymentResource } from './types/deployment.ts';
import { projectResource } from './types/project.ts';
import { provisioned, provisionedKey } from './types/provisioned.ts';

interface Reader {
  client: VraClient;
  snapshot: Snapshot;
  instances: readonly ResourceInstance[];
}

interface Service extends Collection {
  resource: ResourceType;
  /** Asks more of the list, to save requests. */
  listQuery?: Collection['query'];
  /** Whether the list left out something that a managed object needs. */
  lacksDetail?(listed: Item): boolean;
  /** Default: the item goes into the snapshot as it is. */
  add?(reader: Reader, item: Item, owners: readonly ResourceInstance[]): Promise<void>;
}

const DEPLOYMENTS = '/deployment/api/deployments';
const DEPLOYMENT_API = { apiVersion: '2020-08-25' };

const SERVICES: readonly Service[] = [
  {
    resource: deploymentResource,
    path: DEPLOYMENTS,
    query: { ...DEPLOYMENT_API, expand: 'lastRequest' },
    listQuery: { expand: 'lastRequest,resources' },
    lacksDetail: ({ lastRequest }) => !lastRequest,
    add: addDeployment,
  },
  { resource: projectResource, path: '/iaas/api/projects', query: { apiVersion: '2021-07-15' } },
  {
    resource: blueprintResource,
    path: '/blueprint/api/blueprints',
    query: { apiVersion: '2019-09-12' },
    lacksDetail: ({ content }) => !content,
  },
];

export async function read(context: ReadContext): Promise<void> {
  const reader = { ...context, client: await connect(context) };
  await Promise.all(SERVICES.map((service) => readService(reader, service)));
}

async function readService(reader: Reader, service: Service): Promise<void> {
  const { client, snapshot, instances } = reader;
  const { names, object: type } = service.resource;
  const list = await snapshot.attempt(`the ${nounOf(type)}s`, { types: [type] }, () =>
    client.list({ path: service.path, query: { ...service.query, ...service.listQuery } }),
  );
  if (!list) return;
  const listed = new Map(list.map((item) => [item.id, item]));
  const managed = groupBy(
    instances.filter(({ mode, type, attributes }) => mode === 'managed' && names.includes(type) && attributes.id),
    ({ attributes }) => String(attributes.id),
  );

  async function readOne(key: string): Promise<void> {
    const owners = managed.get(key) ?? [];
    const summary = listed.get(key);
    // A list shows only the account's projects, so it takes a 404 to prove that an object is gone.
    const item =
      summary && !(owners.length > 0 && service.lacksDetail?.(summary))
        ? summary
        : await snapshot.attempt(`${nounOf(type)} ${summary?.name ?? key}`, { types: [type], key }, () =>
            client.get(service, key),
          );
    if (!item) return;
    if (service.add) await service.add(reader, item, owners);
    else snapshot.add(type, item, { key, name: item.name, ...writersOf(item, 'updated') });
  }
  await Promise.all([...new Set([...listed.keys(), ...managed.keys()])].map(readOne));
}

const summariesSchema = z.array(itemSchema).nullish();

async function addDeployment(
  { client, snapshot }: Reader,
  item: Item,
  owners: readonly ResourceInstance[],
): Promise<void> {
  // A deleted deployment lingers for a while.
  if (item.deleted === true || item.status === 'DELETE_SUCCESSFUL') return;
  const { id, name } = item;
  const parent = { type: deployment.name, key: id };
  const { success, data: summaries } = summariesSchema.safeParse(item.resources);
  const resources =
    success && (owners.length === 0 || summaries?.some(({ syncStatus }) => syncStatus))
      ? summaries
      : await snapshot.attempt(`the resources of deployment ${name}`, { types: [provisioned], parent }, () =>
          client.list({ path: `${DEPLOYMENTS}/${encodeURIComponent(id)}/resources`, query: DEPLOYMENT_API }),
        );
  for (const [position, resource] of (resources ?? []).entries()) {
    const key = provisionedKey(id, resource.id);
    snapshot.add(provisioned, resource, { key, id: resource.id, name: resource.name, parent, position });
  }
  snapshot.add(
    deployment,
    { ...item, reason: failureReason(item, resources ?? [], owners) },
    { key: id, name, ...writersOf(item, 'lastUpdated') },
  );
}

/** The services name the last change differently. */
function writersOf(item: Item, prefix: 'updated' | 'lastUpdated'): Pick<LiveObject, 'changedBy' | 'createdBy'> {
  const [user, at, createdBy] = [`${prefix}By`, `${prefix}At`, 'createdBy'].map(
    (name) => textAt(item, name) || undefined,
  );
  return { changedBy: user ? { user, at } : undefined, createdBy };
}
