import { flag, text, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType, type FormOf } from '../../../estate/object-type.ts';
import { anyOrSet } from './common.ts';

/** What may decide traffic and is in no policy: a section or an exclusion of the Manager API, or an unread setting. */
export const unmodelledObject = defineObjectType({
  name: 'unmodelled-object',
  internal: true,
  inventory: true,
  fields: {
    /** The id of the firewall in which it acts. Empty for a router that the Policy API does not know. */
    firewall: { as: text, compare: 'never' },
    is_unread: { as: flag, compare: 'never' },
  },
});

/** Hands traffic to a partner's service, which may drop it. */
export const redirectionRule = defineObjectType({
  name: 'redirection-rule',
  inventory: true,
  fields: {
    action: { as: upperCase, compare: 'never' },
    disabled: { as: flag, compare: 'never' },
    source_groups: { as: anyOrSet, compare: 'never' },
    sources_excluded: { as: flag, compare: 'never' },
    destination_groups: { as: anyOrSet, compare: 'never' },
    destinations_excluded: { as: flag, compare: 'never' },
    services: { as: anyOrSet, api: (raw) => (hasEntries(raw.service_entries) ? [] : raw.services), compare: 'never' },
    scope: { as: anyOrSet, compare: 'never' },
  },
});

export function redirects({ disabled, action }: FormOf<typeof redirectionRule>): boolean {
  return !disabled && action !== 'DO_NOT_REDIRECT';
}

function hasEntries(entries: unknown): boolean {
  return Array.isArray(entries) && entries.length > 0;
}
