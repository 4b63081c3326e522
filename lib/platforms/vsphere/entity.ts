import { DriftwallError } from '../../errors.ts';
import type { Form, LiveObject } from '../../estate/form.ts';
import type { Attributes, ObjectType } from '../../estate/object-type.ts';
import type { Identity, Snapshot } from '../../estate/snapshot.ts';
import { isRecord, pick } from '../../json.ts';
import type { ManagedObject } from './api/collector.ts';
import { textOf } from './api/soap.ts';
import { decodeName, pairsOf } from './fields.ts';
import type { Inventory } from './inventory.ts';

/** What turning entities into objects draws on. */
export interface Reading {
  inventory: Inventory;
  snapshot: Snapshot;
  /** The ids of an entity's tags. Nothing when they could not be read. */
  tagsOf(id: string): readonly string[] | undefined;
  /** Whether any state manages a resource of this Terraform type. */
  isManaged(resourceType: string): boolean;
  /** The ids in state, and of the entities that a comparison or a default check turns out to rest on. */
  needed: Set<string>;
}

/** How one kind of managed entity is read. */
export interface EntityKind {
  /** Its managed object types. */
  types: readonly string[];
  /** The property paths that it needs, beyond those of every entity. */
  properties: readonly string[];
  /** Further paths, read only when a state manages a resource of this type. */
  propertiesFor?: Readonly<Record<string, readonly string[]>>;
  /** Its own object type, then the others that are in doubt when one such entity cannot be read. */
  objects: readonly ObjectType[];
  /** A throw makes this entity unread. */
  add?(entity: ManagedObject, reading: Reading): void;
}

export function nameOf(entity: ManagedObject): string {
  return decodeName(textOf(entity.properties.name));
}

/** A property without which the entity would look blank, and so changed or harmless. */
export function required(entity: ManagedObject, path: string): Attributes {
  const value = pick(entity.properties, path);
  if (isRecord(value)) return value;
  throw new DriftwallError(`vCenter returned no ${path} for it. Check that it is connected and accessible.`);
}

function connectionOf({ properties }: ManagedObject): string {
  return textOf(pick(properties, 'runtime.connectionState')) || 'connected';
}

/** vCenter goes on serving what it last knew of a host or VM that it has lost touch with. */
export function requireConnected(entity: ManagedObject): void {
  const state = connectionOf(entity);
  if (state !== 'connected') {
    throw new DriftwallError(`its connection state is ${state}. Reconnect it, or remove it from the inventory.`);
  }
}

/** A host or VM that vCenter itself cannot read, or is still making, as against one that it will not show. */
export function isOffline(entity: ManagedObject): boolean {
  const { properties, faults } = entity;
  return connectionOf(entity) !== 'connected' || ('runtime' in properties && !properties.config && faults.size === 0);
}

/** `facts` are fields worked out from more than the entity's own properties. One that is `undefined` is unreported. */
export function withFacts(raw: Attributes, facts: Attributes): Attributes {
  return { ...raw, ...facts, unreported: Object.keys(facts).filter((name) => facts[name] === undefined) };
}

export function addEntity<F extends Form>(
  type: ObjectType<F>,
  entity: ManagedObject,
  { inventory, snapshot, tagsOf }: Reading,
  { facts, ...identity }: Partial<Identity> & { facts?: Attributes } = {},
): LiveObject<F> | undefined {
  const { id, properties, faults } = entity;
  const above = inventory.placeOf(inventory.parentOf(entity));
  const raw = withFacts(properties, {
    tags: tagsOf(id),
    custom_attributes: faults.has('customValue') ? undefined : pairsOf(properties.customValue),
    inventory_path: inventory.placeOf(entity)?.path,
    ...('folder' in type.fields && { folder: above?.folders }),
    ...('datacenter_id' in type.fields && { datacenter_id: above && (above.datacenter ?? '') }),
    ...facts,
  });
  return snapshot.add(type, raw, { key: id, id, name: nameOf(entity), ...identity });
}

/** A device's key lasts for as long as the device does. */
export function deviceIdentity(vm: LiveObject, deviceKey: unknown): Identity {
  return { key: `${vm.key}:${deviceKey}`, name: `${deviceKey} of ${vm.name}`, parent: { type: vm.type, key: vm.key } };
}
