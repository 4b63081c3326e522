import { DriftwallError } from '../../../errors.ts';
import { text, textSet } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { asList, isRecord, pick } from '../../../json.ts';
import { retrieve, theseObjects } from '../api/collector.ts';
import type { VimSession } from '../api/session.ts';
import { GRANT_READ_ONLY, textOf } from '../api/soap.ts';
import { claimOn, type VsphereResourceType } from '../claims.ts';
import type { Reading } from '../entity.ts';
import { highWhenGained, isOn } from '../fields.ts';
import type { InventoryRead } from '../inventory.ts';
import { grantsOn } from './permissions.ts';

export const role = defineObjectType({
  name: 'role',
  fields: {
    name: { as: text, severity: 'low' },
    role_privileges: {
      // vCenter gives these to every role.
      as: textSet.transform((privileges) => privileges.filter((privilege) => !privilege.startsWith('System.'))),
      api: 'privilege',
      severity: highWhenGained,
    },
  },
});

export async function readRoles(
  session: VimSession,
  { inventory, listFailure }: InventoryRead,
  { snapshot, isManaged }: Pick<Reading, 'snapshot' | 'isManaged'>,
): Promise<void> {
  const roles = await snapshot.attempt('roles', { types: [role] }, () => session.persist(() => roleList(session)));
  const entities = [...inventory.entities.values()];
  const belowRoot = entities.filter(({ id }) => id !== inventory.root);
  const areAllGrantsRead = !listFailure && entities.every(({ faults }) => !faults.has('permission'));
  const held = new Set(entities.flatMap((entity) => grantsOn(entity, 'all').map(({ roleId }) => roleId)));
  const byPeople = new Set(belowRoot.flatMap((entity) => grantsOn(entity, 'by people').map(({ roleId }) => roleId)));
  for (const raw of roles ?? []) {
    // vCenter ships dozens of roles that it does not mark as its own. They have labels, or only its services
    // hold them. One that nobody holds could be either, and counts only where Terraform manages roles.
    const isOurs = held.has(raw.roleId) ? byPeople.has(raw.roleId) : isManaged('vsphere_role') && areAllGrantsRead;
    const isShipped = isOn(raw.system) || (pick(raw, 'info.label') ?? raw.name) !== raw.name || !isOurs;
    snapshot.add(role, raw, { key: textOf(raw.roleId), name: textOf(raw.name), builtIn: isShipped });
  }
}

async function roleList(session: VimSession): Promise<Attributes[]> {
  const manager = session.service.authorizationManager;
  let roles: Attributes[] = [];
  await retrieve(
    session,
    { paths: new Map([[manager.type, ['roleList']]]), objectSet: theseObjects([manager]) },
    (page) => {
      roles = asList(page[0]?.properties.roleList).filter(isRecord);
    },
  );
  // The system roles are always there.
  if (roles.length === 0) throw new DriftwallError(`vCenter returned none. ${GRANT_READ_ONLY}`);
  return roles;
}

export const roleResource: VsphereResourceType = {
  names: ['vsphere_role'],
  object: role,
  claim: ({ attributes }, context) => claimOn(role, attributes, context),
  importId: ({ key }) => key,
};
