import { claimById, requiredText } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, addressSet, block, lowerCase, setOf, text, textSet, toSet } from '../../../estate/codecs.ts';
import { edgeInterface, interfaceKey } from './edge-interface.ts';
import { fatalLoss, unseenChange } from './provider.ts';

const agents = setOf(
  block({ vnicindex: text, giaddress: address }, { vnicindex: 'vnicIndex', giaddress: 'giAddress' }),
);

/** Its key is its edge's id. */
export const dhcpRelay = defineAssessedType({
  name: 'dhcp-relay',
  noun: 'DHCP relay',
  fields: {
    dhcpserverip: { as: addressSet, api: 'relayServer.ipAddress', compare: 'always' },
    ipsets: { as: textSet, api: 'relayServer.groupingObjectId', compare: 'always', refersTo: ['ip-set'] },
    fqdn: { as: setOf(lowerCase), api: 'relayServer.fqdn', compare: 'always' },
    agent: { as: agents, api: 'relayAgents.relayAgent', compare: 'always' },
  },
  assess: (drift) => {
    const isUnseen = drift.changes.some(({ field, actual }) => field === 'agent' || `${actual}` === '');
    return fatalLoss(drift) ?? (isUnseen ? unseenChange(drift) : undefined);
  },
});

export const dhcpRelayResource: ResourceType = {
  names: ['nsx_dhcp_relay'],
  object: dhcpRelay,
  claim(instance, { estate }) {
    const edgeId = requiredText(instance.attributes, 'edgeid');
    const live = estate.get(dhcpRelay, edgeId)?.form.agent;
    // Given no address, the manager fills in the interface's primary one.
    const agent = agents.parse(instance.attributes.agent).map(({ vnicindex, giaddress }) => {
      const actual = live?.find((each) => each.vnicindex === vnicindex)?.giaddress;
      const groups = estate.get(edgeInterface, interfaceKey(edgeId, vnicindex))?.form.addressgroups ?? [];
      const primaries = groups.map(({ primaryaddress }) => primaryaddress);
      const isFilledIn = actual !== undefined && (primaries.length === 0 || [...primaries, ''].includes(actual));
      return { vnicindex, giaddress: giaddress || (isFilledIn ? actual : (primaries[0] ?? '')) };
    });
    const claim = claimById(dhcpRelay, instance.attributes, edgeId);
    return { ...claim, form: { ...claim.form, agent: toSet(agent) }, parent: { type: 'edge', key: edgeId } };
  },
};
