import type { Assessment, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { block, flag, lowerCase, setOf, text } from '../../../estate/codecs.ts';
import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import { asList, canonical, isRecord, pick } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import type { ManagedObject } from '../api/collector.ts';
import { textOf } from '../api/soap.ts';
import { isDatacenterId, PASS_MOID } from '../assess.ts';
import { claimOn, type VsphereResourceType } from '../claims.ts';
import { nameOf, type Reading } from '../entity.ts';

/** The accounts and groups of vCenter's own services. */
const SOLUTION_USER =
  /\\(?:(?:vpxd|vsphere-webclient|vsphere-ui|wcp|hvc|sps|vmware-vsm|eam)-.*[\da-f]{12}|vCLSAdmin)$/i;

const grant = block(
  { user_or_group: lowerCase, is_group: flag, propagate: flag, role_id: text },
  { user_or_group: 'principal', is_group: 'group', role_id: 'roleId' },
);

/** All that is granted on one entity. The provider takes any other grant there away. */
export const permissions = defineAssessedType({
  name: 'permissions',
  noun: 'set of permissions',
  fields: {
    permissions: { as: setOf(grant) },
    entity_type: { as: text, compare: 'never' },
  },
  assess,
});

/** An entity also lists what it inherits, which is left out. */
export function grantsOn({ id, properties }: ManagedObject, which: 'all' | 'by people'): Attributes[] {
  return asList(properties.permission)
    .filter(isRecord)
    .filter(({ entity = id }) => textOf(entity) === id)
    .filter(({ principal }) => which === 'all' || !SOLUTION_USER.test(textOf(principal)));
}

export function addPermissions(entity: ManagedObject, { inventory, snapshot }: Reading): void {
  const grants = grantsOn(entity, 'all');
  if (grants.length === 0) return;
  // The root always has grants, the reading account's among them.
  const builtIn = entity.id === inventory.root || grantsOn(entity, 'by people').length === 0;
  snapshot.add(
    permissions,
    { permissions: grants, entity_type: entity.type },
    { key: entity.id, name: nameOf(entity), builtIn },
  );
}

/** `objectTypeOf` gives the object type for a managed object type. */
export function permissionsResource(objectTypeOf: (type: string) => ObjectType | undefined): VsphereResourceType {
  return {
    names: ['vsphere_entity_permissions'],
    object: permissions,
    entityOf: ({ entity_type, id }) => ({ type: textOf(entity_type), id: textOf(id) }),
    claim({ attributes }, context) {
      const claim = claimOn(permissions, attributes, context);
      const type = objectTypeOf(textOf(attributes.entity_type));
      const parent = type && { type: type.name, key: claim.key };
      return { ...claim, parent, name: (parent && context.estate.at(parent)?.name) ?? claim.key };
    },
  };
}

function assess({ kind, live, expected, instance }: Drift): Assessment {
  if (kind === 'missing') {
    const isMisnamed = instance?.attributes.entity_type === 'Datacenter' && !isDatacenterId(expected?.key);
    const title = `The permissions on ${expected?.name} are missing`;
    return isMisnamed
      ? { title, detail: 'Its entity_id is a name, where a managed object id belongs.', fix: PASS_MOID }
      : { title };
  }
  const before = new Set(asList(expected?.form.permissions).map(canonical));
  const gained = asList(live?.form.permissions).filter((each) => !before.has(canonical(each)));
  const who = listSome(gained.map((each) => textOf(pick(each, 'user_or_group'))));
  if (kind === 'unmanaged') {
    return {
      title: `The permissions on ${live?.name} are not in Terraform`,
      detail: `They give access to ${who}.`,
      fix: 'Remove them if nobody needs them. To keep them, declare a vsphere_entity_permissions or waive this finding.',
    };
  }
  return {
    title: `The permissions on ${live?.name} changed`,
    ...(gained.length > 0 && { severity: 'high', detail: `New or different access was given to ${who}.` }),
  };
}
