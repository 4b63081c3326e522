import { defineAssessedType } from '../../../drift/types.ts';
import { block, type Codec, flag, listOf, textSet, toSet } from '../../../estate/codecs.ts';
import { type Attributes, type Field, pick } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { clearedAmong, unseenByPlan } from './blind-spots.ts';
import { labels, pathResource } from './common.ts';

const attribute = block({
  value: textSet,
  sub_attribute: listOf(block({ tls_version: textSet, tls_cipher_suite: textSet, cifs_smb_version: textSet })),
});

/** One line per value, with what narrows it: how values are spread over blocks has no meaning. */
const values: Codec<string[]> = listOf(attribute).transform((attributes) =>
  toSet(
    attributes.flatMap(({ value, sub_attribute }) => {
      const limits = Object.entries(sub_attribute[0] ?? {}).filter(([, allowed]) => allowed.length > 0);
      return value.map((each) => [each, ...limits.map(([name, allowed]) => `${name}=${allowed}`)].join(' '));
    }),
  ),
);

function withKey({ attributes }: Attributes, key: string): Attributes[] {
  return recordsIn(attributes).filter((each) => each.key === key);
}

function valuesOf(key: string): Field<string[]> {
  const asInState = ({ value, sub_attributes }: Attributes): Attributes => ({
    value,
    sub_attribute: Object.fromEntries(
      recordsIn(sub_attributes).map((sub) => [String(sub.key).toLowerCase(), sub.value]),
    ),
  });
  return { as: values, api: (raw) => withKey(raw, key).map(asInState), compare: 'always' };
}

export const contextProfile = defineAssessedType({
  name: 'context-profile',
  fields: {
    ...labels,
    app_id: valuesOf('APP_ID'),
    domain_name: valuesOf('DOMAIN_NAME'),
    url_category: valuesOf('URL_CATEGORY'),
    custom_url: valuesOf('CUSTOM_URL'),
    custom_url_partial_match: {
      as: flag,
      api: (raw) => pick(withKey(raw, 'CUSTOM_URL'), '0.custom_url_partial_match'),
      state: 'custom_url.0.custom_url_partial_match',
    },
  },
  assess: (drift) => unseenByPlan(clearedAmong(drift, ['app_id', 'domain_name', 'url_category', 'custom_url'])),
});

export const contextProfileResource = pathResource(['nsxt_policy_context_profile'], contextProfile);
