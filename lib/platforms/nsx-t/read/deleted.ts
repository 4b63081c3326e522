import type { ReadContext } from '../../../contract/platform.ts';
import type { Estate } from '../../../estate/estate.ts';
import { UnreadObjects } from '../../../estate/unread-objects.ts';
import { GLOBAL, idOf, spaceOf } from '../paths.ts';
import { deleted } from '../types/deleted.ts';
import { groupResource } from '../types/group.ts';
import { serviceResource } from '../types/service.ts';

export function addDeleted(estate: Estate, { instances, snapshot }: ReadContext): void {
  const gaps = new UnreadObjects(snapshot.unread);
  for (const { names, object } of [groupResource, serviceResource]) {
    const managed = instances
      .filter(({ mode, type }) => mode === 'managed' && names.includes(type))
      .filter(({ attributes }) => attributes.path);
    for (const [key, name] of new Map(
      managed.map(({ attributes }) => [String(attributes.path), attributes.display_name]),
    )) {
      const ref = { type: object.name, key };
      if (estate.at(ref) || gaps.mayHide(ref) || spaceOf(key) === GLOBAL) continue;
      snapshot.add(deleted, { type: object.name }, { key, name: String(name ?? idOf(key)) });
    }
  }
}
