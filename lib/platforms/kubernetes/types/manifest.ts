import type { ResourceType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { isRecord } from '../../../estate/form.ts';
import { type Attributes, expectedForm, type ObjectType, pick } from '../../../estate/object-type.ts';
import { claimOf, identityIn } from '../claims.ts';
import { kindNamed, NETWORK_POLICIES } from '../kinds.ts';

export const manifest: ResourceType = {
  names: ['kubernetes_manifest'],
  object: NETWORK_POLICIES.type,
  claim({ attributes }, context) {
    const configured = unwrap(attributes.manifest);
    const object = unwrap(attributes.object) ?? configured;
    if (!object) throw new DriftwallError('state records no object for it. Run "terraform apply -refresh-only".');
    const kind = kindNamed(object.apiVersion, object.kind);
    if (!kind) return [];
    const recorded = expectedForm(readingApiNames(kind.type), withoutPadding(object, configured) as Attributes);
    return claimOf(kind, identityIn(kind, object.metadata), { ...recorded, terminating: false }, context);
  },
};

/** Terraform stores a dynamically typed attribute as its value and its type. */
function unwrap(attribute: unknown): Attributes | undefined {
  const value = pick(attribute, 'value') ?? attribute;
  return isRecord(value) && value.kind ? value : undefined;
}

function readingApiNames(type: ObjectType): ObjectType {
  const fields = Object.entries(type.fields).map(([name, field]) => [name, { ...field, state: field.api }]);
  return { ...type, fields: Object.fromEntries(fields) };
}

/**
 * The provider pads `object` with every block of the schema, filled with nulls. So a selector that was left out looks
 * like an empty one, which means "all", and only the configured manifest tells them apart.
 */
function withoutPadding(value: unknown, configured: unknown): unknown {
  if (Array.isArray(value)) return value.map((item, index) => withoutPadding(item, pick(configured, `${index}`)) ?? {});
  if (!isRecord(value)) return value;
  const given = isRecord(configured) ? configured : undefined;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutPadding(item, given?.[key])]);
  return !given && entries.length > 0 && entries.every(([, item]) => item === null)
    ? null
    : Object.fromEntries(entries);
}
