import { unique } from '../../../collections.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type FormOf, nounOf, type ObjectType } from '../../../estate/object-type.ts';
import { ifThere } from '../../../http/failure.ts';
import { type Item, SERVICES } from '../client.ts';
import { FIREWALL_KEY } from '../types/inventory.ts';
import { ipSet, securityGroup } from '../types/security-group.ts';
import { service, serviceGroup } from '../types/service.ts';
import { addItems, isListed, type Reader, valuesInState } from './context.ts';

export interface Catalogue {
  services: LiveObject<FormOf<typeof service>>[];
  groups: LiveObject<FormOf<typeof securityGroup>>[];
  ipSets: LiveObject<FormOf<typeof ipSet>>[];
}

interface Kind {
  type: ObjectType;
  element: string;
  resource?: string;
}

const KINDS: Kind[] = [
  { type: service, element: 'application', resource: 'nsx_service' },
  { type: securityGroup, element: 'securitygroup', resource: 'nsx_security_group' },
  { type: ipSet, element: 'ipset' },
  { type: serviceGroup, element: 'applicationGroup' },
];
const IN_CATALOGUE = /^(?:application|applicationgroup|securitygroup|ipset)-/;
const UNIVERSAL = 'universalroot-0';

/**
 * Reads services, groups and IP sets: those of the global scope and of each that state names, and the universal ones
 * if a rule names something that those lack.
 */
export async function readCatalogue(reader: Reader, named: Promise<ReadonlyMap<string, unknown>>): Promise<Catalogue> {
  const scopesOf = ({ resource = '' }: Kind): string[] =>
    unique([FIREWALL_KEY, ...valuesInState(reader, 'scopeid', resource)]);
  const lists = await Promise.all(
    KINDS.map(async (kind) =>
      (await Promise.all(scopesOf(kind).map((scope) => readScope(reader, kind, scope)))).flat(),
    ),
  );
  const listed = new Set(lists.flat().map(({ objectId }) => objectId));
  const isAnyUnlisted =
    KINDS.every(({ type }) => isListed(reader, type)) &&
    [...(await named).keys()].some((id) => IN_CATALOGUE.test(id) && !listed.has(id));
  const [services, groups, ipSets, serviceGroups] = await Promise.all(
    KINDS.map(async (kind, index) => {
      const isWanted = isAnyUnlisted && !scopesOf(kind).includes(UNIVERSAL);
      const universal = isWanted ? await readScope(reader, kind, UNIVERSAL, { mayBeAbsent: true }) : [];
      // A narrower scope's list repeats what it inherits.
      return [...new Map([...(lists[index] ?? []), ...universal].map((item) => [item.objectId, item])).values()];
    }),
  );
  addItems(reader, serviceGroup, serviceGroups);
  return {
    services: addItems(reader, service, services),
    groups: addItems(reader, securityGroup, groups),
    ipSets: addItems(reader, ipSet, ipSets),
  };
}

async function readScope(
  { client, snapshot }: Reader,
  { type, element }: Kind,
  scope: string,
  { mayBeAbsent = false } = {},
): Promise<Item[]> {
  const path = `${SERVICES}/${element.toLowerCase()}/scope/${encodeURIComponent(scope)}`;
  const items = await snapshot.attempt(`the ${nounOf(type)}s of ${scope}`, { types: [type] }, () =>
    ifThere(client.list({ path, root: 'list', items: element }), mayBeAbsent ? [404] : []),
  );
  return items ?? [];
}
