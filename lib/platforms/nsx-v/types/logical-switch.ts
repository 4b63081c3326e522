import { resourceById } from '../../../contract/claims.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { text, upperCase } from '../../../estate/codecs.ts';
import { label } from './provider.ts';

export const logicalSwitch = defineAssessedType({
  name: 'logical-switch',
  fields: {
    name: label,
    desc: { ...label, api: 'description' },
    tenantid: { ...label, api: 'tenantId' },
    scopeid: { as: text, api: 'vdnScopeId' },
    controlplanemode: { as: upperCase, api: 'controlPlaneMode', compare: 'if-set' },
  },
  assess: ({ changes }) =>
    changes.some(({ field }) => field === 'tenantid' || field === 'scopeid')
      ? {
          fix: "Applying again will not cure this: a switch's tenant and transport zone are fixed. Put the live value in the configuration.",
        }
      : undefined,
});

export const logicalSwitchResource = resourceById('nsx_logical_switch', logicalSwitch);
