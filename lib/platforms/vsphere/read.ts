import { missingCredentials } from '../../config/credentials.ts';
import type { Target } from '../../config/schema.ts';
import type { ReadContext } from '../../contract/platform.ts';
import { DriftwallError } from '../../errors.ts';
import type { Snapshot } from '../../estate/snapshot.ts';
import type { Sender } from '../../http/types.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { addEntities } from './add-entities.ts';
import { type Account, readService, type Service, VimSession } from './api/session.ts';
import { type Reference, textOf } from './api/soap.ts';
import { entityIn } from './claims.ts';
import { attribute, readLastChanges } from './events.ts';
import { readInventory } from './read-inventory.ts';
import { readTags } from './read-tags.ts';
import { isKeptDisconnected } from './types/host.ts';
import { kindOf, RESOURCE_TYPES } from './types/index.ts';
import { readRoles } from './types/role.ts';

export const ENVIRONMENT = { username: ['VSPHERE_USER'], password: ['VSPHERE_PASSWORD'] };

const resourceTypes = new Map(RESOURCE_TYPES.flatMap((type) => type.names.map((name) => [name, type])));

export async function read(context: ReadContext): Promise<void> {
  const { username, password } = context.credentials;
  if (!username || !password) throw missingCredentials('a username and a password', ENVIRONMENT);
  const http = fromServerRoot(context.http, context.target);
  const service = await readService(http);
  requireInstance(service, context.target);
  const session = new VimSession(http, service, { username, password });
  await session.logIn();
  try {
    await readAll(session, { username, password }, { ...context, http });
  } finally {
    await session.logOut();
  }
}

async function readAll(session: VimSession, account: Account, context: ReadContext): Promise<void> {
  const { snapshot, instances, now } = context;
  const managedTypes = new Set(instances.flatMap(({ mode, type }) => (mode === 'managed' ? type : [])));
  const isManaged = (type: string): boolean => managedTypes.has(type);
  const managed = instances.filter(
    ({ mode, type, attributes }) => mode === 'managed' && !isKeptDisconnected(type, attributes),
  );
  const named = managed.flatMap(entitiesNamedBy);
  const inventoryRead = await readInventory(session, named, isManaged);
  const { inventory } = inventoryRead;
  await session.requireLogin();

  const reading = { inventory, snapshot, isManaged };
  // A host on its own has neither tags nor a history of events.
  const isVcenter = session.service.about.apiType === 'VirtualCenter';
  const taggable = [...inventory.entities.values()].filter(
    ({ type, properties }) => properties.name && kindOf(type)?.objects[0]?.fields.tags,
  );
  const [tagsOf, changes] = await Promise.all([
    isVcenter ? readTags(context, account, taggable) : () => [],
    readRoles(session, inventoryRead, reading).then(() => (isVcenter ? readLastChanges(session, now, snapshot) : [])),
  ]);

  const needed = new Set([...named.map(({ id }) => id), ...managed.map(({ attributes }) => textOf(attributes.id))]);
  addEntities(inventoryRead, { ...reading, tagsOf, needed });
  doubtThoseWithoutId(managed, snapshot);
  attribute(changes, snapshot, managed);
}

function entitiesNamedBy({ type, attributes }: ResourceInstance): Reference[] {
  const named = [resourceTypes.get(type)?.entityOf?.(attributes), entityIn('Datacenter', 'datacenter_id')(attributes)];
  return named.filter((entity) => entity !== undefined);
}

/** A resource whose state holds no managed object id cannot be asked for, so any unread entity of its kind may be it. */
function doubtThoseWithoutId(instances: readonly ResourceInstance[], snapshot: Snapshot): void {
  const messages = new Map(snapshot.unread.flatMap(({ types, message }) => types.map((type) => [type, message])));
  if (messages.size === 0) return;
  const present = new Set(snapshot.objects.flatMap(({ key, form }) => [key, form.uuid]));
  for (const { type, attributes } of instances) {
    const resource = resourceTypes.get(type);
    if (!resource?.entityOf || resource.entityOf(attributes)) continue;
    const [key, message] = [textOf(attributes.id), messages.get(resource.object)];
    if (message && !present.has(key)) snapshot.couldNotRead({ types: [resource.object], key }, message);
  }
}

/** Ids such as vm-42 repeat between vCenters, and state does not record which one it belongs to. */
function requireInstance({ about }: Service, { instanceUuid }: Target): void {
  if (instanceUuid && instanceUuid.toLowerCase() !== about.instanceUuid?.toLowerCase()) {
    throw new DriftwallError(
      `This vCenter's instance UUID is ${about.instanceUuid ?? 'not set'}, not ${instanceUuid}, so no login was sent. Correct the target's url or instanceUuid.`,
    );
  }
}

/** VMware's own tools write a vCenter's URL with `/sdk` on the end. */
function fromServerRoot(http: Sender, { url }: Target): Sender {
  if (!/\/sdk\/?$/.test(new URL(url).pathname)) return http;
  return { send: (request) => http.send({ ...request, path: `/..${request.path}` }) };
}
