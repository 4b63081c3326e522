import { isDeepStrictEqual } from 'node:util';
import { withoutFields } from '../contract/claims.ts';
import type { ChildClaims, Claim, ClaimContext, ResourceType } from '../drift/types.ts';
import { DriftwallError } from '../errors.ts';
import { isUnknown, UNKNOWN, unknownAt, type Value } from '../estate/form.ts';
import { type Attributes, expectedForm, type ObjectType } from '../estate/object-type.ts';
import { asList, isRecord, stringsIn } from '../json.ts';
import { HOLES, isHole, type Path, pathsTo, pathText, valueAt, withValuesAt } from '../state/plan-values.ts';
import type { ResourceInstance } from '../state/types.ts';
import { listSome } from '../text.ts';
import { pathsReadBy } from './watch.ts';

/** Why a claim says nothing of a field. */
export interface Doubt {
  cause: 'unknown' | 'chosen' | 'unchanged';
  /** The field with a stand-in for each unknown part, where its type can hold one. */
  value?: Value;
}

export interface PlannedClaim extends Claim {
  doubts: ReadonlyMap<string, Doubt>;
  children?: readonly PlannedChildren[];
}

export interface PlannedChildren extends ChildClaims {
  claims: readonly PlannedClaim[];
  /** Not even their number is known. */
  isUnknown: boolean;
}

/** Attributes as a claim can take them: a hole is unset. */
export function withoutHoles(attributes: Attributes): Attributes {
  const holes = pathsTo(attributes, isHole);
  return withValuesAt(attributes, holes, (path) => (typeof path.at(-1) === 'number' ? HOLES.unknown : null));
}

export function isMainClaim(claim: Claim, all: readonly Claim[], { object }: ResourceType): boolean {
  return all.length === 1 || claim === all.find(({ type }) => type === object);
}

/**
 * The platform's own claims for a resource of a plan, less each field that rests on a hole. It throws when a hole
 * decides anything but a field, such as which object is meant.
 */
export function plannedClaims(type: ResourceType, instance: ResourceInstance, context: ClaimContext): PlannedClaim[] {
  const { attributes, address } = instance;
  const known = withoutHoles(attributes);
  const claimsFor = (values: Attributes): Claim[] => [type.claim({ ...instance, attributes: values }, context)].flat();
  const needed = new Map(holesReadBy(attributes, known, claimsFor).map((path) => [pathText(path), path]));
  const refusal = (paths: readonly Path[]): DriftwallError => {
    const isWithheld = paths.some((path) => `${valueAt(attributes, path)}`.startsWith('(not sent'));
    const why = isWithheld ? 'was not sent to the stack' : 'is not known until the apply';
    return new DriftwallError(`Its ${listSome(paths.map(pathText))} ${why}.`);
  };

  const withDoubts = (claim: Claim, at: Path | undefined): PlannedClaim => {
    const record = at && known !== attributes ? valueAt(attributes, at) : undefined;
    const doubts = at && isRecord(record) ? doubtsIn(claim.type, record, at, address, needed) : new Map();
    const children = claim.children?.map((list): PlannedChildren => {
      const path = [...(at ?? []), list.attribute];
      const blocks = asList(at && valueAt(attributes, path));
      const isInline = blocks.some(isHole) || blocks.length === list.claims.length;
      // Inline children are paired by what they say, so their ids do not matter.
      for (const text of needed.keys())
        if (isInline && `${text}[`.startsWith(`${pathText(path)}[`)) needed.delete(text);
      const claims = list.claims.map((child, index) => withDoubts(child, isInline ? [...path, index] : undefined));
      return { ...list, claims, isUnknown: blocks.some(isHole) };
    });
    return { ...withoutFields(claim, ...doubts.keys()), doubts, children };
  };

  let claims: Claim[];
  try {
    claims = claimsFor(known);
  } catch (error) {
    const unknown = pathsTo(attributes, (value) => value === HOLES.unknown);
    throw needed.size > 0 ? refusal(unknown.length > 0 ? unknown : [...needed.values()]) : error;
  }
  const planned = claims.map((claim) => withDoubts(claim, isMainClaim(claim, claims, type) ? [] : undefined));
  const left = [...needed.values()].filter((path) => valueAt(attributes, path) !== HOLES.chosen);
  if (left.length > 0) throw refusal(left);
  return planned;
}

function holesReadBy(attributes: Attributes, known: Attributes, work: (known: Attributes) => unknown): Path[] {
  return known === attributes ? [] : pathsReadBy(known, work).filter((path) => isHole(valueAt(attributes, path)));
}

/** The fields of one block that rest on holes. Those holes are struck from `needed`. */
function doubtsIn(
  type: ObjectType,
  block: Attributes,
  at: Path,
  address: string,
  needed: Map<string, Path>,
): Map<string, Doubt> {
  const known = withoutHoles(block);
  const doubts = new Map<string, Doubt>();
  for (const [name, field] of known === block ? [] : Object.entries(type.fields)) {
    const read = (values: Attributes): Value | undefined =>
      expectedForm({ ...type, fields: { [name]: field } }, values)[name];
    const holes = holesReadBy(block, known, read);
    if (holes.length === 0) continue;
    for (const path of holes) needed.delete(pathText([...at, ...path]));

    const areAll = (word: string): boolean => holes.every((path) => valueAt(block, path) === word);
    // The configuration lists no dynamic block, so one of unknown length also seems to be left to the platform.
    const mayBeDynamicBlock = (): boolean =>
      field.compare !== 'if-set' && holes.some((path) => isReadAsBlocks(known, path, read));
    if (areAll(HOLES.unchanged)) {
      doubts.set(name, { cause: 'unchanged' });
    } else if (!areAll(HOLES.chosen) || mayBeDynamicBlock()) {
      const standIn = (path: Path): string => unknownAt(`${address}.${pathText([...at, ...path])}`);
      doubts.set(name, { cause: 'unknown', value: withStandIns(() => read(withValuesAt(known, holes, standIn))) });
    } else if (isDeepStrictEqual(read(known) ?? type.blank[name], type.blank[name])) {
      // Where only a part is left to the platform, such as a port's target, the field's own default stands for it.
      doubts.set(name, { cause: 'chosen' });
    }
  }
  return doubts;
}

/** Whether it is read as a list, and not as one of strings. */
function isReadAsBlocks(block: Attributes, path: Path, read: (values: Attributes) => Value | undefined): boolean {
  const withList = withValuesAt(block, [path], () => [UNKNOWN]);
  const isList = pathsReadBy(withList, read).some((each) => pathText(each) === pathText([...path, 0]));
  return isList && withStandIns(() => read(withList)) === undefined;
}

function withStandIns(read: () => Value | undefined): Value | undefined {
  try {
    const value = read();
    return stringsIn(value).some(isUnknown) ? value : undefined;
  } catch {
    // A flag, a number or a choice of words cannot hold a stand-in.
    return undefined;
  }
}
