// An unknown value is never guessed. The firewall model already bounds what it does not know from both sides, so an
// object with unknown fields is translated into parts that may match, and never surely do.
import type { Leeway, Planning } from '../contract/planning.ts';
import type { Platform } from '../contract/platform.ts';
import type { LaterEstate } from '../difference/traffic.ts';
import type { Translator } from '../difference/translator.ts';
import { type Form, isUnknown, unknownAt } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { Part, Rule } from '../firewall/model.ts';
import { stringsIn } from '../json.ts';
import type { PlannedDifference } from './overlay.ts';
import type { PlannedObject } from './planned-object.ts';
import { pathsReadBy } from './watch.ts';

/** The same platform, with translators that allow for unknown fields. Live objects come out as ever. */
export function withBounds(platform: Platform): Platform {
  const { firewall, planning } = platform;
  const bounded = ({ type, toParts }: Translator): Translator => ({
    type,
    toParts(object: PlannedObject, estate) {
      const parts = toParts(object, estate);
      const open = object.unsettled ? [...leewaysOf(object, type, planning).values()] : [];
      return open.some(needsWidening) ? [parts].flat().flatMap((part) => widened(part, open)) : parts;
    },
  });
  return firewall
    ? { ...platform, firewall: { ...firewall, translators: firewall.translators.map(bounded) } }
    : platform;
}

type Open = Leeway | 'everything';

function needsWidening(leeway: Open): boolean {
  return leeway !== 'ids' && leeway !== 'nothing';
}

function leewaysOf(
  { unsettled = [], form }: PlannedObject,
  { fields }: ObjectType,
  planning?: Planning,
): Map<string, Open> {
  const leewayOf = (field: string): Open => {
    const leeway = planning?.leeway?.[field] ?? (fields[field]?.severity === 'low' ? 'nothing' : 'everything');
    return leeway === 'ids' && !stringsIn(form[field]).some(isUnknown) ? 'everything' : leeway;
  };
  return new Map(unsettled.map((field) => [field, leewayOf(field)]));
}

function widened(part: Part, open: readonly Open[]): Part[] {
  const { id, name } = part;
  if (part.part === 'group' || part.part === 'service') return [{ part: part.part, id, name, bound: 'at-least' }];
  if (part.part !== 'rule') return [part];
  const isOpen = (side: Leeway): boolean => open.includes(side) || open.includes('everything');
  const may = (action: Rule['action'], place: number): Rule => ({
    ...part,
    id: place === 0 ? id : `${id}#${action}`,
    action,
    order: [part.order[0], part.order[1], part.order[2] + place * 2 ** -20],
    conditions: [...(part.conditions ?? []), unknownAt(`whether ${name} will ${action} it`)],
    ...(isOpen('match') && { enabled: true, family: undefined }),
    ...(isOpen('direction') && { direction: 'both' }),
    ...(isOpen('sources') && { sources: 'any' }),
    ...(isOpen('destinations') && { destinations: 'any' }),
    ...(isOpen('services') && { services: 'any' }),
  });
  // A jump needs no rule of its own: whatever it leads to is an allow or a deny.
  return isOpen('action') ? [may('allow', 0), may('deny', 1)] : [may(part.action, 0)];
}

/** The unknown fields of a planned object that could decide traffic in a way that nothing bounds, such as a VM's tags. */
export function unboundedFields(difference: PlannedDifference, later: LaterEstate, planning?: Planning): string[] {
  const { type, after } = difference;
  if (!after?.unsettled?.length || planning?.extremes?.(after)) return [];
  const { firewall, search } = later;
  const kind = firewall?.translation.partsOf(after)[0]?.part;
  if (kind === 'rule' || kind === 'group' || kind === 'service') return [];

  const judgeTraffic = (form: Form): void => {
    const object = { ...after, form };
    firewall?.translation.patchFor([{ ref: object, object }]);
    search?.effectOf(
      { ...difference, after: object },
      { ...later, estate: later.estate.edited([{ ref: object, object }]) },
    );
  };
  const read = pathsReadBy(after.form, judgeTraffic, true);
  const leeways = leewaysOf(after, type, planning);
  const isBounded = (field: string): boolean =>
    planning?.leeway?.[field] === 'nothing' || (kind === 'policy' && leeways.get(field) === 'ids');
  return after.unsettled.filter((field) => !isBounded(field) && read.some(([name]) => name === field));
}

/** The unknown fields that are worth a reviewer's notice: no labels, and nothing that cannot bear on traffic. */
export function weightyFields({ type, after }: PlannedDifference, planning?: Planning): string[] {
  const leeways = after ? [...leewaysOf(after, type, planning)] : [];
  return leeways.flatMap(([field, leeway]) => (leeway === 'nothing' ? [] : field));
}
