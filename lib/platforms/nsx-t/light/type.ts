import { defineAssessedType, type LightCheck } from '../../../drift/types.ts';
import { text, textSet } from '../../../estate/codecs.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { listSome } from '../../../text.ts';
import { GLOBAL, idOf, spaceOf, stepsOf } from '../paths.ts';
import { labels } from '../types/common.ts';
import { isPolicyPath } from './losses.ts';

/** The object of a resource that has no field table. Some hold keys, so its form has none of its values. */
export const otherObject = defineAssessedType({
  name: 'other-object',
  noun: 'NSX object',
  internal: true,
  inventory: true,
  fields: {
    /** The names of the attributes in which it differed from state when it was read. */
    edited: { as: textSet, compare: 'never' },
    /** It stands in for the values: a waiver lasts until the object is saved again. */
    revision: { as: text },
  },
  assess({ kind, live, changes }) {
    if (kind !== 'changed') return undefined;
    const names = changes.map(({ attribute }) => attribute);
    return {
      severity: names.every((name) => Object.hasOwn(labels, name)) ? 'low' : 'medium',
      title: `NSX object ${live?.name}: ${listSome(names)} changed`,
      detail: 'Values of this type of resource are never shown, since some are keys. terraform plan shows them.',
    };
  },
});

/** The `path` of a role binding is where the role applies. */
export function ownPathOf({ type, attributes: { path } }: ResourceInstance): string | undefined {
  return isPolicyPath(String(path)) && type !== 'nsxt_policy_role_binding_path' ? String(path) : undefined;
}

/** The gateway or segment below which a path lies. */
export function holderOf(path: string): ObjectRef | undefined {
  const [top] = stepsOf(path);
  return top?.kind.type && top.path !== path ? { type: top.kind.type, key: top.path } : undefined;
}

export function nameOf({ attributes }: ResourceInstance): string {
  return String(attributes.display_name || idOf(String(attributes.path)));
}

export const lightCheck: LightCheck = {
  object: otherObject,
  claim(instance, { estate }) {
    const key = ownPathOf(instance);
    const live = key && estate.get(otherObject, key);
    // A Global Manager pushes down only what spans this site, so an absent copy proves nothing.
    if (!key || (!live && spaceOf(key) === GLOBAL)) return [];
    const edited = live ? live.form.edited.filter((name) => name in instance.attributes) : [];
    return {
      type: otherObject,
      key,
      name: nameOf(instance),
      parent: holderOf(key),
      form: {},
      changes: edited.map((attribute) => ({
        attribute,
        field: 'revision',
        expected: '(as in state)',
        actual: '(edited)',
      })),
    };
  },
};
