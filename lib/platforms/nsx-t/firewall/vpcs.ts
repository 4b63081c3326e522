import { translator } from '../../../difference/translator.ts';
import type { Link, Network, Part } from '../../../firewall/model.ts';
import { isVpc, spaceOf } from '../paths.ts';
import { space } from '../types/settings.ts';
import { vpcSubnet } from '../types/vpc.ts';
import { vmsOnPortsOf } from './ports.ts';

/** Subnets of these modes have no router in NSX. */
const UNROUTED: Record<string, Link> = { ISOLATED: 'nothing', L2_ONLY: 'outside' };

export const vpcTranslators = [
  // A VPC is a gateway, with a firewall of its own, in front of its subnets.
  translator(space, ({ key: id, name, form }): Part[] => {
    if (!isVpc(id)) return [];
    return [
      { part: 'gateway', id, name, uplink: form.uplink ? { gateway: form.uplink } : 'outside' },
      { part: 'firewall', kind: 'gateway', id, name, enabled: form.gateway_firewall },
    ];
  }),

  translator(vpcSubnet, (subnet, estate): Network => {
    const { key: id, name, form } = subnet;
    const isDisconnected = form.connectivity_state === 'DISCONNECTED';
    return {
      part: 'network',
      id,
      name,
      link: isDisconnected ? 'nothing' : (UNROUTED[form.access_mode] ?? { gateway: spaceOf(id) }),
      addresses: form.ip_addresses,
      workloads: vmsOnPortsOf(subnet, estate),
      // A VPC's NAT rules and external addresses are not modelled, and either can publish a private subnet's VM.
      ...(form.access_mode !== 'PUBLIC' && { advertised: 'maybe' }),
    };
  }),
];
