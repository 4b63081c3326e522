import { scalar, setOf, text, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { textOf } from '../api/soap.ts';
import { claimOn, type VsphereResourceType } from '../claims.ts';

/** The provider adds this prefix when it writes. */
const associableType = scalar('text', '', (input) => input.replace(/^urn:vim25:/, ''));

// Each tag and category costs a request, so not all are read, and none is unmanaged.
export const tagCategory = defineObjectType({
  name: 'tag-category',
  inventory: true,
  fields: {
    name: { as: text, severity: 'low' },
    description: { as: text, severity: 'low' },
    cardinality: { as: upperCase },
    associable_types: { as: setOf(associableType) },
  },
});

export const tag = defineObjectType({
  name: 'tag',
  inventory: true,
  fields: {
    name: { as: text, severity: 'low' },
    description: { as: text, severity: 'low' },
    category_id: { as: text },
  },
});

export const tagCategoryResource: VsphereResourceType = {
  names: ['vsphere_tag_category'],
  object: tagCategory,
  claim: ({ attributes }, context) => claimOn(tagCategory, attributes, context),
};

export const tagResource: VsphereResourceType = {
  names: ['vsphere_tag'],
  object: tag,
  claim: ({ attributes }, context) => ({
    ...claimOn(tag, attributes, context),
    parent: { type: tagCategory.name, key: textOf(attributes.category_id) },
  }),
};
