import { text, textSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import { defineObjectType, type FormOf } from '../../../estate/object-type.ts';
import { isSystemOrg } from '../ids.ts';

export const ORGANIZATION_KEY = 'organization';

/** The target's `org` and `vdc`, which stand in for what a provider block would have supplied. */
export const organization = defineObjectType({
  name: 'organization',
  internal: true,
  inventory: true,
  fields: {
    name: { as: text, compare: 'never' },
    default_vdc: { as: text, compare: 'never' },
    vdcs: { as: textSet, compare: 'never' },
  },
});

export function organizationOf(estate: Estate): FormOf<typeof organization> {
  return estate.get(organization, ORGANIZATION_KEY)?.form ?? organization.blank;
}

/** The provider imports by names joined with dots, so it needs every name, and none may hold a dot. */
export function importPath(estate: Estate, ...names: (string | undefined)[]): string | undefined {
  const org = organizationOf(estate).name;
  const path = [org, ...names];
  return !isSystemOrg(org) && path.every((name) => name && !name.includes('.')) ? path.join('.') : undefined;
}
