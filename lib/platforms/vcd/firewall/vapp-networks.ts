import { translator } from '../../../difference/translator.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Part, Unmodelled } from '../../../firewall/model.ts';
import { networksByName } from '../types/network.ts';
import { vappNetwork } from '../types/vapp-network.ts';
import { edgeOf, linkOf } from './paths.ts';
import { unmodelledAt } from './unmodelled.ts';

/** The firewalls of the uplink see a router's external addresses, and never those behind it. */
export const vappNetworkTranslator = translator(vappNetwork, ({ key: id, name, form }, estate): Part[] => {
  const addresses = form.subnets.filter(parseAddressRange);
  if (!form.uplink) return [{ part: 'network', id, name, link: 'nothing', addresses }];
  const uplinks = estate.find(networksByName, form.uplink);
  const firewalls = uplinks.flatMap((uplink) => [edgeOf(uplink, estate)?.key ?? '', uplink.form.owner_id]);
  const router = (side: string, reach: Pick<Unmodelled, 'can' | 'sources' | 'destinations'>): Unmodelled[] =>
    unmodelledAt(firewalls, { id: `${id}/${side}`, name: `the router of network ${name}`, ...reach }, estate);
  return [
    ...uplinks.flatMap((uplink): Part[] => {
      const link = linkOf(uplink, estate);
      return link ? [{ part: 'network', id: `${id}/${uplink.key}`, name, link, addresses, remote: true }] : [];
    }),
    ...router('in', { can: 'decide', destinations: { addresses } }),
    ...router('out', { can: 'decide', sources: { addresses } }),
    ...router('external', { can: 'stop', destinations: { addresses: form.external_addresses } }),
  ];
});
