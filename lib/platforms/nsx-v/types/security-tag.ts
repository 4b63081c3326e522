import { defineObjectType } from '../../../estate/object-type.ts';
import { fatalLoss, label, resourceById, unseenChange } from './provider.ts';

export const securityTag = defineObjectType({
  name: 'security-tag',
  fields: {
    // Groups select by a tag's name, so it is more than a label.
    name: { ...label, severity: 'medium' },
    desc: { ...label, api: 'description' },
  },
  assess: (drift) => fatalLoss(drift) ?? unseenChange(drift),
});

export const securityTagResource = resourceById('nsx_security_tag', securityTag);
