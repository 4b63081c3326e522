import type { Claim, ClaimContext, ResourceType } from '../../drift/types.ts';
import { DriftwallError } from '../../errors.ts';
import { asList } from '../../estate/codecs.ts';
import type { Estate } from '../../estate/estate.ts';
import type { Form, LiveObject, ObjectRef } from '../../estate/form.ts';
import { type Attributes, expectedForm, type ObjectType } from '../../estate/object-type.ts';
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

export function idOf(attributes: Attributes): string {
  const id = textOf(attributes.id);
  if (!id) throw new DriftwallError('it has no id. Import the resource again.');
  return id;
}

/** What state expects of the object with this key, less what vCenter did not report. */
export function claimOn(type: ObjectType, key: string, attributes: Attributes, context: ClaimContext): Claim {
  const live = context.estate.get(type, key);
  const form = without(expectedForm(type, attributes), asList(live?.form.unreported));
  const hasStayed = live && isRecordedParent(live, form.folder, context);
  const datacenter = textOf(attributes.datacenter_id);
  return {
    type,
    key,
    name: decodeName(textOf(attributes.name)) || key,
    form: hasStayed ? without(form, ['folder']) : form,
    parent: datacenter ? { type: 'datacenter', key: datacenter } : undefined,
  };
}

export function without(form: Partial<Form>, fields: readonly unknown[]): Partial<Form> {
  if (fields.length === 0) return form;
  return Object.fromEntries(Object.entries(form).filter(([name]) => !fields.includes(name)));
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
