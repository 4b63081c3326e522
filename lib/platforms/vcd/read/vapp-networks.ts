import type { Snapshot } from '../../../estate/snapshot.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { subnetOfScope } from '../types/network.ts';
import { vappNetwork } from '../types/vapp-network.ts';

/** Adds the networks of a vApp's reply, but for those that only attach it to one of the organization. */
export function addVappNetworks(snapshot: Snapshot, vapp: { key: string; name: string }, xml: unknown): void {
  const connections = recordsAt(xml, 'Children.Vm.*.NetworkConnectionSection.NetworkConnection');
  for (const config of recordsAt(xml, 'NetworkConfigSection.NetworkConfig')) {
    const name = textAt(config, '@networkName');
    if (name === 'none' || textAt(config, 'Configuration.FenceMode') === 'bridged') continue;
    const mapped = connections.filter((one) => one['@network'] === name).map((one) => textAt(one, 'ExternalIpAddress'));
    const raw = {
      subnets: recordsAt(config, 'Configuration.IpScopes.IpScope').map(subnetOfScope),
      uplink: textAt(config, 'Configuration.ParentNetwork.@name'),
      external_addresses: [textAt(config, 'Configuration.RouterInfo.ExternalIp'), ...mapped].filter(Boolean),
    };
    snapshot.add(vappNetwork, raw, { key: `${vapp.key}/${name}`, name: `${name} in vApp ${vapp.name}` });
  }
}
