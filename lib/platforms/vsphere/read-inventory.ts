import { DriftwallError, describeError } from '../../errors.ts';
import { asList, pick } from '../../json.ts';
import { everyObject, type ManagedObject, type PropertyPaths, retrieve, theseObjects } from './api/collector.ts';
import type { VimSession } from './api/session.ts';
import { GRANT_READ_ONLY, isFault, type Reference, textOf } from './api/soap.ts';
import type { Reading } from './entity.ts';
import { Inventory, type InventoryRead, SECTIONS } from './inventory.ts';
import { ENTITY_KINDS } from './types/index.ts';

function pathsFor(isManaged: Reading['isManaged']): PropertyPaths {
  return new Map(
    ENTITY_KINDS.flatMap(({ types, properties, propertiesFor = {} }) => {
      const further = Object.entries(propertiesFor).flatMap(([resource, paths]) => (isManaged(resource) ? paths : []));
      return types.map((type) => [type, ['name', 'parent', 'customValue', 'permission', ...properties, ...further]]);
    }),
  );
}

/** The properties through which one entity names others. */
const LINKS = [
  'parent',
  'childEntity',
  'host',
  'resourcePool',
  ...SECTIONS.map((section) => `${section}Folder`),
  'config.distributedVirtualSwitch',
  'configurationEx.rule.*.vm',
  'configurationEx.group.*.vm',
];
/** Each round follows links one level further. No real tree is this deep. */
const MOST_ROUNDS = 50;
/** A fault proves a deletion but costs a request. Past this many, vCenter is asked to leave the deleted out. */
const MOST_PROOFS = 10;

export const HIDDEN = `the account may not see it. ${GRANT_READ_ONLY}`;

/**
 * Lists every entity through one view. vCenter shortens that list without a word, so each entity that state or another
 * entity names, and that the list lacks, is then asked for by id. Only what is still absent has been deleted.
 */
export async function readInventory(
  session: VimSession,
  namedInState: readonly Reference[],
  isManaged: Reading['isManaged'],
): Promise<InventoryRead> {
  const paths = pathsFor(isManaged);
  const { rootFolder } = session.service;
  const inventory = new Inventory(rootFolder.id);
  const { entities } = inventory;
  const list = (): Promise<void> =>
    session.persist(async () => {
      const objectSet = await everyObject(session, [...paths.keys()]);
      await retrieve(session, { paths, objectSet }, (page) => {
        for (const entity of page) entities.set(entity.id, entity);
      });
    });
  // A page token works once, so a page that was lost or repeated means starting over.
  const listFailure = await list()
    .catch(list)
    .then(() => undefined, describeError);

  const read: InventoryRead = { inventory, listFailure, recovered: [], unanswered: [] };
  const asked = new Set<string>();
  let named = [rootFolder, ...namedInState, ...[...entities.values()].flatMap(linksOf)];
  for (let round = 1; named.length > 0; round++) {
    if (round > MOST_ROUNDS)
      throw new DriftwallError(`The inventory is deeper than the limit of ${MOST_ROUNDS} levels.`);
    const absent = named.filter(({ type, id }) => paths.has(type) && !entities.has(id) && !asked.has(id));
    const found = await askFor(new Map(absent.map((each) => [each.id, each])), paths, session, read.unanswered);
    for (const { id } of absent) asked.add(id);
    for (const entity of found) {
      entities.set(entity.id, entity);
      if (entity.id !== rootFolder.id && entity.faults.size === 0) read.recovered.push(entity);
    }
    named = found.flatMap(linksOf);
  }
  for (const { id } of read.unanswered) asked.delete(id);
  for (const id of asked) if (!entities.has(id)) inventory.deleted.add(id);
  return read;
}

function linksOf({ properties }: ManagedObject): Reference[] {
  return LINKS.flatMap((path) => asList(pick(properties, path))).map((link) => ({
    type: textOf(pick(link, '@type')),
    id: textOf(link),
  }));
}

/** Empties `pending`: each entity is returned, added to `unanswered`, or has been deleted. */
async function askFor(
  pending: Map<string, Reference>,
  paths: PropertyPaths,
  session: VimSession,
  unanswered: InventoryRead['unanswered'],
): Promise<ManagedObject[]> {
  const asked = new Set(pending.keys());
  const found: ManagedObject[] = [];
  const giveUp = (references: Iterable<Reference>, reason: string): void => {
    for (const reference of references) {
      unanswered.push({ ...reference, reason });
      pending.delete(reference.id);
    }
  };
  const keep = (page: ManagedObject[]): void => {
    // Read as this call's answer, another's would make all that was asked for look deleted.
    if (page.some(({ id }) => !asked.has(id)))
      throw new DriftwallError('vCenter answered with other objects. Run again.');
    for (const entity of page) if (pending.delete(entity.id)) found.push(entity);
  };

  for (let calls = 0; pending.size > 0; calls++) {
    const [omitDeleted, foundBefore] = [calls >= MOST_PROOFS, found.length];
    const objectSet = theseObjects(pending.values());
    try {
      await session.persist(() => retrieve(session, { paths, objectSet, omitDeleted }, keep));
      // This reply may be short too, so only an empty one settles the rest.
      if (found.length > foundBefore) continue;
      if (omitDeleted) pending.clear();
      giveUp(pending.values(), `vCenter neither returned it nor said that it is gone. ${GRANT_READ_ONLY}`);
    } catch (error) {
      const subject = isFault(error, 'ManagedObjectNotFound', 'NoPermission') && pending.get(error.subject);
      if (!subject) giveUp(pending.values(), describeError(error));
      else if (isFault(error, 'NoPermission')) giveUp([subject], HIDDEN);
      else pending.delete(subject.id);
    }
  }
  return found;
}
