import type { Form, LiveObject } from '../../../estate/form.ts';
import { type FormOf, nounOf, type ObjectType } from '../../../estate/object-type.ts';
import { SERVICES } from '../client.ts';
import { ipSet, securityGroup } from '../types/security-group.ts';
import { service, serviceGroup } from '../types/service.ts';
import { addItems, type Reader } from './context.ts';

export interface Catalogue {
  services: LiveObject<FormOf<typeof service>>[];
  groups: LiveObject<FormOf<typeof securityGroup>>[];
  ipSets: LiveObject<FormOf<typeof ipSet>>[];
}

/** Reads the services, groups and IP sets that rules name. */
export async function readCatalogue(reader: Reader, scopes: readonly string[]): Promise<Catalogue> {
  const [services, groups, ipSets] = await Promise.all([
    readScopes(reader, scopes, service, 'application'),
    readScopes(reader, scopes, securityGroup, 'securitygroup'),
    readScopes(reader, scopes, ipSet, 'ipset'),
    readScopes(reader, scopes, serviceGroup, 'applicationGroup'),
  ]);
  return { services, groups, ipSets };
}

async function readScopes<F extends Form>(
  reader: Reader,
  scopes: readonly string[],
  type: ObjectType<F>,
  items: string,
): Promise<LiveObject<F>[]> {
  const lists = await Promise.all(
    scopes.map((scope) =>
      reader.snapshot.attempt(`the ${nounOf(type)}s of ${scope}`, { types: [type] }, () =>
        reader.client.list({
          path: `${SERVICES}/${items.toLowerCase()}/scope/${encodeURIComponent(scope)}`,
          root: 'list',
          items,
        }),
      ),
    ),
  );
  // A narrower scope's list repeats what it inherits.
  const byId = new Map(lists.flatMap((list) => list ?? []).map((item) => [item.objectId, item]));
  return addItems(reader, type, [...byId.values()]);
}
