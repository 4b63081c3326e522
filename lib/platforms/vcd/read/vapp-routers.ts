import { groupBy } from '../../../collections.ts';
import { LiveEstate } from '../../../estate/estate.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { network, subnetOfScope } from '../types/network.ts';
import { notice, type Reader } from './reader.ts';

/** What joins a vApp's own network to one of the organization. It has a firewall and NAT of its own. */
export interface VappRouter {
  key: string;
  name: string;
  /** The name of the organization's network. */
  uplink: string;
  subnets: string[];
  /** Its own address on that network, and those that it maps to VMs. */
  externalAddresses: string[];
}

export function routersOf(vappKey: string, vappName: string, xml: unknown): VappRouter[] {
  const connections = recordsAt(xml, 'Children.Vm.*.NetworkConnectionSection.NetworkConnection');
  return recordsAt(xml, 'NetworkConfigSection.NetworkConfig')
    .filter((config) => textAt(config, 'Configuration.FenceMode') === 'natRouted')
    .map((config) => {
      const name = textAt(config, '@networkName');
      const mapped = connections
        .filter((one) => one['@network'] === name)
        .map((one) => textAt(one, 'ExternalIpAddress'));
      return {
        key: `${vappKey}/${name}`,
        name: `the router of network ${name} in vApp ${vappName}`,
        uplink: textAt(config, 'Configuration.ParentNetwork.@name'),
        subnets: recordsAt(config, 'Configuration.IpScopes.IpScope').map(subnetOfScope),
        externalAddresses: [textAt(config, 'Configuration.RouterInfo.ExternalIp'), ...mapped].filter(Boolean),
      };
    });
}

/** The firewalls of the organization's network see a router's external addresses, and never those behind it. */
export function noticeVappRouters(reader: Reader, routers: readonly VappRouter[]): void {
  if (routers.length === 0) return;
  const estate = new LiveEstate(reader.snapshot.objects);
  const networks = groupBy(estate.all(network), ({ name }) => name);
  const legacyEdges = groupBy(estate.all(legacyFirewall), ({ name }) => name);
  for (const { key, name, uplink, subnets, externalAddresses } of routers) {
    const firewalls = (networks.get(uplink) ?? []).flatMap(({ form }) => [
      form.edge_gateway_id,
      form.owner_id,
      ...(legacyEdges.get(form.edge_gateway) ?? []).map((edge) => edge.key),
    ]);
    if (subnets.length > 0) {
      notice(reader, `${key}/in`, name, { firewalls, destinations: subnets });
      notice(reader, `${key}/out`, name, { firewalls, sources: subnets });
    }
    if (externalAddresses.length > 0) {
      notice(reader, `${key}/external`, name, { firewalls, destinations: externalAddresses, only_stops: true });
    }
  }
}
