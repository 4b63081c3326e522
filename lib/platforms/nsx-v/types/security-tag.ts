import { resourceById } from '../../../contract/claims.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { fatalLoss, label, unseenChange } from './provider.ts';

export const securityTag = defineAssessedType({
  name: 'security-tag',
  fields: {
    name: label,
    desc: { ...label, api: 'description' },
  },
  assess: (drift) => fatalLoss(drift) ?? unseenChange(drift),
});

export const securityTagResource = resourceById('nsx_security_tag', securityTag);
