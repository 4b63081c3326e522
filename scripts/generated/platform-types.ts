import { groupBy } from '../../lib/collections.ts';
import type { PlatformKind } from '../../lib/config/kinds.ts';
import type { ObjectType } from '../../lib/estate/object-type.ts';
import { loadPlatform } from '../../lib/platforms/index.ts';
import { code, type GeneratedFile, table, withBlocks } from './markdown.ts';

/** One row for each object type: the resources that manage it, and its fields. */
export async function platformPage(kind: PlatformKind): Promise<GeneratedFile> {
  const { objectTypes, resourceTypes } = await loadPlatform(kind);
  const resourcesOf = groupBy(resourceTypes, ({ object }) => object);
  const fieldsOf = ({ fields }: ObjectType): string =>
    Object.entries(fields)
      .map(([name, { compare }]) => (compare === 'never' ? `*${code(name)}*` : code(name)))
      .join(', ');
  const rows = objectTypes
    .filter(({ internal }) => !internal)
    .map((type) => {
      const names = (resourcesOf.get(type) ?? []).flatMap((resource) => resource.names);
      return [code(type.name), names.map(code).join(', '), fieldsOf(type)];
    });
  const note = 'Fields in italics are there for checks to read, and are not compared with state as they stand.';
  return withBlocks(`docs/platforms/${kind}.md`, {
    types: `${table(['Object', 'Managed by', 'Fields'], rows)}\n\n${note}`,
  });
}
