import { groupBy } from '../../../collections.ts';
import { resourceById } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { block, listOf, portSet, toSet, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { label, portsOrAny } from './fields.ts';
import { edgeFirewall } from './nsxt-firewall.ts';
import { importPath } from './organization.ts';

/** One entry for each protocol, so that how its ports are spread over blocks is no change. No ports means all. */
const appPorts = listOf(block({ protocol: upperCase, port: portsOrAny }, { port: 'destinationPorts' })).transform(
  (entries) =>
    toSet(
      [...groupBy(entries, ({ protocol }) => protocol)].map(([protocol, own]) => ({
        protocol,
        port: own.some(({ port }) => port.length === 0) ? [] : portSet.parse(own.flatMap(({ port }) => port)),
      })),
    ),
);

export const portProfile = defineObjectType({
  name: 'app-port-profile',
  noun: 'application port profile',
  fields: {
    name: label,
    description: label,
    scope: { as: upperCase, compare: 'if-set' },
    app_port: { as: appPorts, api: 'applicationPorts' },
  },
});

export const portProfileResource: ResourceType = {
  ...resourceById('vcd_nsxt_app_port_profile', portProfile),
  whereToFind: () => ({ type: portProfile, includes: ({ builtIn }) => !builtIn }),
  // The API does not say in which VDC a tenant's profile was made. The provider finds it through one that NSX-T backs.
  importId: ({ name, form }, estate) =>
    form.scope === 'TENANT' ? importPath(estate, estate.all(edgeFirewall)[0]?.form.owner, name) : undefined,
};
