import { defineObjectType } from '../../../estate/object-type.ts';
import { fatalLoss, label, resourceById, unseenChange } from './provider.ts';

export const securityTag = defineObjectType({
  name: 'security-tag',
  fields: {
    name: label,
    desc: { ...label, api: 'description' },
  },
  assess: (drift) => fatalLoss(drift) ?? unseenChange(drift),
});

export const securityTagResource = resourceById('nsx_security_tag', securityTag);
