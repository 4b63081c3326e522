import { groupBy } from '../../collections.ts';
import { DriftwallError, describeError } from '../../errors.ts';
import { nounOf, type ObjectType } from '../../estate/object-type.ts';
import type { Scope, Snapshot } from '../../estate/snapshot.ts';
import { listSome } from '../../text.ts';
import type { ManagedObject } from './api/collector.ts';
import { cureFor, type Reference } from './api/soap.ts';
import { isOffline, nameOf, type Reading } from './entity.ts';
import type { InventoryRead } from './inventory.ts';
import { HIDDEN } from './read-inventory.ts';
import { ENTITY_KINDS, kindOf, OBJECT_TYPES } from './types/index.ts';
import { addPermissions, permissions } from './types/permissions.ts';

const INCIDENTAL: Scope = { types: [], isIncidental: true };

/** An entity is still compared without these. Each gives what its loss leaves unknown. */
const DISPENSABLE = new Map<string, (id: string) => Scope>([
  ['permission', (key) => ({ types: [permissions], key })],
  ['customValue', () => ({ types: [] })],
  ['childEntity', () => INCIDENTAL],
  ['runtime.host', () => INCIDENTAL],
  ['runtime.powerState', () => INCIDENTAL],
  ['config.firewall.defaultPolicy', () => INCIDENTAL],
]);

const MOST_NAMED = 10;

interface Failure {
  label: string;
  reason: string;
  scope: Scope;
}

/** Turns every entity into objects of the snapshot, and says what could not be read. */
export function addEntities({ inventory, listFailure, recovered, unanswered }: InventoryRead, reading: Reading): void {
  const { snapshot, needed } = reading;
  const failures: Failure[] = [
    ...unanswered.map((entity) => ({ label: labelOf(entity), reason: entity.reason, scope: scopeOf(entity) })),
    ...[...inventory.entities.values()].flatMap((entity) => add(entity, reading)),
  ];
  // Only now is it known which entities the others rest on.
  for (const { scope } of failures) if (scope.key && needed.has(scope.key)) scope.isIncidental = false;
  if (listFailure) {
    const types = [...new Set([permissions, ...ENTITY_KINDS.flatMap(({ objects }) => objects)])];
    snapshot.couldNotRead({ types }, `Could not read the whole inventory: ${listFailure}`);
  } else if (recovered.length > 0) {
    const labels = listSome(recovered.map(labelOf), MOST_NAMED);
    snapshot.warnings.push(`vCenter's list of the inventory came short. It lacked ${labels}, which were read by id.`);
  }
  report(failures, snapshot);
}

function add(entity: ManagedObject, reading: Reading): Failure[] {
  const label = labelOf(entity);
  try {
    requireReadable(entity, reading.inventory.root);
    addPermissions(entity, reading);
    kindOf(entity.type)?.add?.(entity, reading);
  } catch (error) {
    return [{ label, reason: describeError(error), scope: { ...scopeOf(entity), isIncidental: isOffline(entity) } }];
  }
  return [...entity.faults].map(([path, kind]) => ({
    label: `the ${path} of ${label}`,
    reason: `vCenter withheld it (${kind}). ${cureFor(kind)}`,
    scope: DISPENSABLE.get(path)?.(entity.id) ?? scopeOf(entity),
  }));
}

function requireReadable({ id, type, properties, faults }: ManagedObject, root: string): void {
  if (faults.get('name') === 'NoPermission') throw new DriftwallError(HIDDEN);
  for (const [path, kind] of faults) {
    if (!DISPENSABLE.has(path)) throw new DriftwallError(`vCenter withheld its ${path} (${kind}). ${cureFor(kind)}`);
  }
  const needsParent = id !== root && type !== 'VirtualMachine';
  if (!properties.name || (needsParent && !properties.parent)) {
    throw new DriftwallError(`vCenter returned no ${properties.name ? 'parent' : 'name'} for it. Run again.`);
  }
}

/** The key keeps the scope to this one entity. Its types say which lists may be short, and a folder can hold anything. */
function scopeOf({ type, id }: Reference): Scope {
  const isContainer = type === 'Folder' || type === 'Datacenter';
  const types: readonly ObjectType[] = isContainer ? OBJECT_TYPES : [permissions, ...(kindOf(type)?.objects ?? [])];
  return { types, key: id };
}

function labelOf(entity: Reference | ManagedObject): string {
  const [object] = kindOf(entity.type)?.objects ?? [];
  const name = 'properties' in entity && nameOf(entity);
  return `${object ? nounOf(object) : entity.type} ${name ? `${name} (${entity.id})` : entity.id}`;
}

/** One message for each reason, so that a lost host's thousand VMs are one line. */
function report(failures: readonly Failure[], snapshot: Snapshot): void {
  for (const alike of groupBy(failures, ({ reason, scope }) => `${!scope.isIncidental} ${reason}`).values()) {
    const labels = alike.map(({ label }) => label);
    const message = `Could not read ${listSome(labels, MOST_NAMED)}: ${alike[0]?.reason}`;
    for (const { scope } of alike) snapshot.couldNotRead(scope, message);
  }
}
