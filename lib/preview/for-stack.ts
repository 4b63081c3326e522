import { isDeepStrictEqual } from 'node:util';
import { cached } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import type { Platform } from '../contract/platform.ts';
import { Estate, LiveEstate } from '../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../estate/form.ts';
import type { Attributes, ObjectType } from '../estate/object-type.ts';
import { isRecord, isUnset } from '../json.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import { HOLES, isHole, type Path, pathText, valueAt } from '../state/plan-values.ts';
import { withoutHoles } from './claims.ts';
import type { Platforms } from './identify.ts';
import { instanceOf } from './resource.ts';
import { pathsReadBy } from './watch.ts';

const SIDES = ['recorded', 'before', 'after'] as const;

/** Sorts a platform's attributes by name. */
interface Vocabulary {
  /** The field tables name these. */
  named: ReadonlySet<string>;
  secret: ReadonlySet<string>;
}

/**
 * The plan as it may leave this machine: only what the platform's claims read and its field tables name, and of that
 * nothing sensitive. All else becomes a hole, so the stack never takes a value that it was not sent to be unset.
 */
export function forStack(plan: Plan, platforms: Platforms, isSecret: (text: string) => boolean): Plan {
  const vocabularies = new Map<Platform, Vocabulary>();
  const changes = plan.changes.map((change): PlannedChange => {
    const platform = platforms.get(kindOfResource(change.type));
    const sides = SIDES.map((side) => {
      const attributes = change[side];
      if (!attributes || !platform) return [side, undefined];
      const vocabulary = cached(vocabularies, platform, () => vocabularyOf(platform));
      return [side, sendable(change, side, attributes, platform, vocabulary, isSecret)];
    });
    return { ...change, ...Object.fromEntries(sides), sensitive: [] };
  });
  return { ...plan, changes };
}

/** Some claims read more once they have found their object. In this estate they find any, blank. */
class Everything extends Estate {
  readonly #types: readonly ObjectType[];

  constructor(types: readonly ObjectType[]) {
    super();
    this.#types = types;
  }

  at({ type, key }: ObjectRef): LiveObject {
    return { type, key, id: key, name: key, form: this.#types.find(({ name }) => name === type)?.blank ?? {} };
  }

  find(): never[] {
    return [];
  }
}

function vocabularyOf({ objectTypes }: Platform): Vocabulary {
  const fields = objectTypes.flatMap((type) => Object.entries(type.fields));
  const namesOf = (some: typeof fields): Set<string> =>
    new Set(some.map(([name, { state }]) => (typeof state === 'string' ? state.replace(/.*\./, '') : name)));
  return { named: namesOf(fields), secret: namesOf(fields.filter(([, { secret }]) => secret)) };
}

function sendable(
  change: PlannedChange,
  side: (typeof SIDES)[number],
  attributes: Attributes,
  { resourceTypes, objectTypes, planning }: Platform,
  { named, secret }: Vocabulary,
  isSecret: (text: string) => boolean,
): unknown {
  const type = resourceTypes.find(({ names }) => names.includes(change.type));
  if (!type || change.sensitive.some((path) => `${path}` === side)) return {};
  const read = new Set(
    [new LiveEstate([]), new Everything(objectTypes)].flatMap((estate) => {
      const context = { estate, instancesOf: () => [], dataSourcesOf: () => [] };
      const paths = pathsReadBy(withoutHoles(attributes), (values) => type.claim(instanceOf(change, values), context));
      return paths.flatMap((path) => [pathText(path), pathText(path.slice(0, 1))]);
    }),
  );
  const marked = new Set(change.sensitive.flatMap(([of, ...path]) => (of === side ? pathText(path) : [])));

  const sent = (value: unknown, path: Path): unknown => {
    const name = `${path.findLast((step) => typeof step === 'string')}`;
    const isNeeded =
      read.has(pathText(path)) ||
      (path.length > 1 ? named.has(name) : name === 'id' || name in type.object.fields) ||
      planning?.alsoReads?.includes(`${path[0]}`);
    const isSensitive =
      marked.has(pathText(path)) || secret.has(name) || (typeof value === 'string' && isSecret(value));
    if (isHole(value) || isUnset(value) || isDeepStrictEqual(value, [])) return value;
    if (!isNeeded || isSensitive) {
      const isUnchanged = side !== 'after' || isDeepStrictEqual(value, valueAt(change.before, path));
      return isUnchanged ? HOLES.unchanged : HOLES.withheld;
    }
    if (Array.isArray(value)) return value.map((item, index) => sent(item, [...path, index]));
    return isRecord(value) ? entriesSent(value, path) : value;
  };
  const entriesSent = (record: Attributes, path: Path): Attributes =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, sent(value, [...path, key])]));
  return entriesSent(attributes, []);
}
