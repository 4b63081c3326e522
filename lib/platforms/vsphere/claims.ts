import { claimById, requiredText, withoutFields } from '../../contract/claims.ts';
import type { Claim, ClaimContext, ResourceType } from '../../drift/types.ts';
import type { Estate } from '../../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../../estate/form.ts';
import type { Attributes, ObjectType } from '../../estate/object-type.ts';
import { asList } from '../../json.ts';
import { instancesWith } from '../../state/lookup.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { type Reference, textOf } from './api/soap.ts';
import { decodeName, trimPath } from './fields.ts';

export interface VsphereResourceType extends ResourceType {
  /**
   * The entity to ask vCenter for by id before this resource is called missing. Nothing when its state holds no managed
   * object id. Absent for what is not in the inventory.
   */
  entityOf?(attributes: Attributes): Reference | undefined;
}

export function entityIn(type: string, attribute = 'id'): (attributes: Attributes) => Reference | undefined {
  return (attributes) => (attributes[attribute] ? { type, id: textOf(attributes[attribute]) } : undefined);
}

/** What state expects of the object with this key, by default its `id`, less what vCenter did not report. */
export function claimOn(
  type: ObjectType,
  attributes: Attributes,
  context: ClaimContext,
  key = requiredText(attributes, 'id'),
): Claim {
  const live = context.estate.get(type, key);
  const claim = claimById(type, attributes, key);
  const unreported = Object.keys(claim.form).filter(
    (name) => live?.form[name] === null && type.fields[name]?.default === null,
  );
  const hasStayed = live && isRecordedParent(live, claim.form.folder, context);
  const datacenter = textOf(attributes.datacenter_id);
  return {
    ...withoutFields(claim, ...asList(live?.form.unreported), ...unreported, ...(hasStayed ? ['folder'] : [])),
    name: decodeName(claim.name),
    parent: datacenter ? { type: 'datacenter', key: datacenter } : undefined,
  };
}

/** Looks up a managed resource by one attribute. */
export function instanceBy(
  type: string,
  attribute: string,
): (value: unknown, context: ClaimContext) => ResourceInstance | undefined {
  return (value, { instancesOf }) => instancesWith(instancesOf(type), attribute, value).at(-1);
}

const folderById = instanceBy('vsphere_folder', 'id');
const clusterByPool = instanceBy('vsphere_compute_cluster', 'resource_pool_id');

/** Whether the object is in the managed folder that state knows by `path`: a rename of that is not its own drift. */
export function isRecordedParent(live: LiveObject, path: unknown, context: ClaimContext): boolean {
  const folder = folderById(live.form.parent_id, context);
  return folder !== undefined && trimPath(folder.attributes.path) === path;
}

/** What goes when a pool goes: the pool itself, or the cluster whose root pool it is. */
export function holderOfPool(id: unknown, context: ClaimContext): ObjectRef {
  const cluster = clusterByPool(id, context);
  return cluster ? { type: 'cluster', key: textOf(cluster.attributes.id) } : { type: 'resource-pool', key: textOf(id) };
}

export function inventoryPathOf(object: LiveObject | undefined): string | undefined {
  return textOf(object?.form.inventory_path) || undefined;
}

/** The name of the object that a field's value refers to, or else the value. */
export function nameIn(estate: Estate, types: readonly string[], key: unknown): string {
  const named = types.map((type) => estate.at({ type, key: textOf(key) })).find(Boolean);
  return named?.name ?? textOf(key);
}
