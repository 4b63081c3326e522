import * as z from 'zod';
import { DriftwallError } from '../../../errors.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { readPages } from '../../../http/paging.ts';
import { asList, isRecord, pick } from '../../../json.ts';
import type { VimSession } from './session.ts';
import { Fault, type Reference, referenceElement, referenceSchema, textOf, typeOf } from './soap.ts';

/** Unasked, vCenter stops at 100. A page of VMs with large cloud-init data must stay under the limit on XML. */
const PAGE_SIZE = 250;

export interface ManagedObject extends Reference {
  /** Nested, so that `config.network` is under `config`. An unset property is absent. */
  properties: Attributes;
  /** The kind of fault for each property that could not be read. */
  faults: Map<string, string>;
}

/** The property paths to read, by managed object type. */
export type PropertyPaths = ReadonlyMap<string, readonly string[]>;

export interface Selection {
  paths: PropertyPaths;
  objectSet: Attributes[];
  /** Leaves out objects that do not exist, where otherwise the first of them fails the call. */
  omitDeleted?: boolean;
}

export function theseObjects(references: Iterable<Reference>): Attributes[] {
  return [...references].map((reference) => ({ obj: referenceElement(reference), skip: false }));
}

/** Makes a view of every object of these types, and selects what it holds. */
export async function everyObject(session: VimSession, types: readonly string[]): Promise<Attributes[]> {
  const view = await session.call({
    method: 'CreateContainerView',
    on: session.service.viewManager,
    with: { container: referenceElement(session.service.rootFolder), type: types, recursive: true },
    returns: referenceSchema,
  });
  const selectSet = { '@xsi:type': 'TraversalSpec', name: 'view', type: 'ContainerView', path: 'view', skip: false };
  return [{ obj: referenceElement(view), skip: true, selectSet }];
}

function many<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(asList, z.array(item));
}

const contentSchema = z.object({
  obj: referenceSchema,
  propSet: many(z.object({ name: z.string(), val: z.unknown().optional() })),
  missingSet: many(z.object({ path: z.string(), fault: z.unknown().optional() })),
});

const pageSchema = z.preprocess(
  (result) => (isRecord(result) ? result : {}),
  z.object({ token: z.string().optional(), objects: many(contentSchema) }),
);

/** Reads every page of a selection, or throws. `onPage` gets each page as it comes, so a late failure loses none. */
export async function retrieve(
  session: VimSession,
  { paths, objectSet, omitDeleted }: Selection,
  onPage: (objects: ManagedObject[]) => void,
): Promise<void> {
  const propSet = [...paths].map(([type, pathSet]) => ({ type, pathSet }));
  const specSet = { propSet, objectSet, reportMissingObjectsInResults: omitDeleted || undefined };
  // The token is wrapped, since nothing promises that it changes from page to page.
  await readPages<string, { token: string }>(
    async (cursor) => {
      const method = cursor ? 'ContinueRetrievePropertiesEx' : 'RetrievePropertiesEx';
      const { token, objects: contents } = await session.call({
        method,
        on: session.service.propertyCollector,
        with: cursor ?? { specSet, options: { maxObjects: PAGE_SIZE } },
        returns: pageSchema,
      });
      const objects = contents.map((content) => toObject(content, paths.get(content.obj.type) ?? []));
      // Without a session, vCenter still answers 200, with this fault for every property.
      if (objects.length > 0 && objects.every(isLoggedOut)) throw new Fault(method, 'NotAuthenticated');
      if (objects.length === 0 && (cursor || token)) throw new DriftwallError('a page came back empty. Run again.');
      onPage(objects);
      return { items: objects.map(({ id }) => id), next: token ? { token } : undefined };
    },
    (id) => id,
  );
}

function isLoggedOut({ properties, faults }: ManagedObject): boolean {
  return Object.keys(properties).length === 0 && [...faults.values()].includes('NotAuthenticated');
}

function toObject(
  { obj, propSet, missingSet }: z.output<typeof contentSchema>,
  asked: readonly string[],
): ManagedObject {
  const properties: Attributes = {};
  for (const { name, val } of propSet) {
    if (asked.includes(name)) nest(properties, name.split('.'), unwrap(val));
  }
  const kindOf = (fault: unknown): string => /^\w+$/.exec(typeOf(pick(fault, 'fault')))?.[0] ?? 'unknown fault';
  return { ...obj, properties, faults: new Map(missingSet.map(({ path, fault }) => [path, kindOf(fault)])) };
}

function nest(record: Attributes, [step = '', ...rest]: string[], value: unknown): Attributes {
  record[step] = rest.length > 0 ? nest((record[step] ?? {}) as Attributes, rest, value) : value;
  return record;
}

/** A top-level value carries its type, which makes even a string or a list an element with attributes. */
function unwrap(value: unknown): unknown {
  if (!isRecord(value) || '@type' in value) return value;
  const member = Object.keys(value).find((name) => !/^[@#]/.test(name));
  if (typeOf(value).startsWith('ArrayOf')) return member ? asList(value[member]) : [];
  return member ? value : textOf(value);
}
