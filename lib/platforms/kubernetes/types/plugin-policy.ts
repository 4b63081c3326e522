import { flag, text } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** A policy of Calico, Cilium or the like. Its rules are not read: only that it is there, and when it changes. */
export const pluginPolicy = defineObjectType({
  name: 'plugin-policy',
  noun: 'policy',
  inventory: true,
  isMadeByPeople: true,
  fields: {
    /** A digest of them. */
    rules: { as: text },
    /** Whether any of its rules lets traffic through. */
    allows: { as: flag, compare: 'never' },
    /** Whether Terraform, or a controller that owns it, wrote it last. */
    automated: { as: flag, compare: 'never' },
    /** It stands for all the policies of a kind that could not be listed. */
    unlisted: { as: flag, compare: 'never' },
  },
});
