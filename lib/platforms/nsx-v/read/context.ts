import type { Form, LiveObject } from '../../../estate/form.ts';
import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { recordsAt, textAt } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import type { Item, NsxvClient } from '../client.ts';

export interface Reader {
  client: NsxvClient;
  snapshot: Snapshot;
  instances: readonly ResourceInstance[];
  internal: readonly string[];
  /** Every VM that a reply has named so far, by id. */
  vms: Map<string, { name?: string; cluster?: string }>;
}

export function valuesInState({ instances }: Reader, attribute: string, ...types: string[]): Set<string> {
  const values = instances.flatMap(({ type, attributes }) => (types.includes(type) ? attributes[attribute] : []));
  return new Set(values.filter((value) => typeof value === 'string').filter(Boolean));
}

export function isListed({ snapshot }: Reader, type: ObjectType): boolean {
  return !snapshot.unread.some(({ types }) => types.includes(type));
}

export function noteVm({ vms }: Reader, id: string, name?: string, raw?: Attributes): void {
  const cluster =
    textAt(raw, 'scope.objectTypeName') === 'ClusterComputeResource' ? textAt(raw, 'scope.id') : undefined;
  const known = vms.get(id);
  vms.set(id, { name: known?.name || name || undefined, cluster: cluster ?? known?.cluster });
}

export function isBuiltIn(item: Attributes): boolean {
  const isMarker = (attribute: Attributes): boolean =>
    ['isHidden', 'isReadOnly'].includes(textAt(attribute, 'name')) && textAt(attribute, 'value') === 'true';
  return (
    textAt(item, 'systemResource') === 'true' ||
    item.objectId === 'securitygroup-1' ||
    recordsAt(item, 'extendedAttributes.extendedAttribute').some(isMarker)
  );
}

export function addItems<F extends Form>(
  { snapshot }: Reader,
  type: ObjectType<F>,
  items: readonly Item[] = [],
): LiveObject<F>[] {
  return items.flatMap(
    (item) => snapshot.add(type, item, { key: item.objectId, name: item.name, builtIn: isBuiltIn(item) }) ?? [],
  );
}
