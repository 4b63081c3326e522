import { DISTRIBUTED, STANDARD } from './checks.ts';
import type { Pack, PackControl } from './pack.ts';

function control(id: string, vulnerability: string, title: string, rest: Partial<PackControl>): PackControl {
  return { id, also: [vulnerability], title, ...rest };
}

function authorised(check: string, things: string): Partial<PackControl> {
  return { checks: [check], shows: 'absence', reason: `Needs input: the site's list of authorised ${things}.` };
}

export const vsphereStig: Pack = {
  title: 'The network controls of the VMware vSphere 8.0 STIG (V2R3)',
  kinds: ['vsphere'],
  controls: [
    control('VCSA-80-000267', 'V-258934', 'Distributed switches run no health check', {
      checks: ['switch-health-check'],
    }),
    control('VCSA-80-000268', 'V-258935', 'Distributed switches and port groups reject forged transmits', {
      checks: ['forged-transmits'],
      on: DISTRIBUTED,
    }),
    control('VCSA-80-000269', 'V-258936', 'Distributed switches and port groups reject MAC address changes', {
      checks: ['mac-changes'],
      on: DISTRIBUTED,
    }),
    control('VCSA-80-000270', 'V-258937', 'Distributed switches and port groups reject promiscuous mode', {
      checks: ['promiscuous-mode'],
      on: DISTRIBUTED,
    }),
    control(
      'VCSA-80-000271',
      'V-258938',
      'NetFlow goes only to authorised collectors',
      authorised('netflow-collector', 'collectors'),
    ),
    control('VCSA-80-000272', 'V-258939', 'No distributed port group is on the native VLAN', {
      reason: "Needs input: the physical switches' native VLAN. Write a check on vlan_id.",
    }),
    control('VCSA-80-000273', 'V-258940', 'Distributed port groups trunk VLANs only where authorised', {
      ...authorised('vlan-trunk', 'trunks'),
      on: ['distributed-port-group'],
    }),
    control('VCSA-80-000274', 'V-258941', 'No distributed port group is on a reserved VLAN', {
      reason: 'Needs input: the VLANs that the physical switches reserve. Write a check on vlan_id.',
    }),
    control('VCSA-80-000299', 'V-258964', 'Distributed switches speak neither CDP nor LLDP', {
      checks: ['link-discovery'],
    }),
    control('VCSA-80-000300', 'V-258965', 'Every port mirror is authorised', authorised('port-mirroring', 'mirrors')),
    control('VCSA-80-000301', 'V-258966', 'Ports cannot override their port group', {
      checks: ['port-overrides'],
      shows: 'failure',
      reason: 'The override of MAC management is not read. Confirm it in vCenter.',
    }),
    control('VCSA-80-000302', 'V-258967', "A port's settings are reset when its VM disconnects", {
      checks: ['no-reset-at-disconnect'],
    }),
    control('ESXI-80-000214', 'V-258769', 'The host firewall blocks by default', {
      checks: ['open-host-firewall'],
      shows: 'failure',
      reason: 'Only the default policy is read. Confirm on each host that the firewall is enabled.',
    }),
    control('ESXI-80-000215', 'V-258770', 'Hosts filter the BPDUs that guests send', {
      reason: "Not readable: driftwall does not read hosts' advanced settings.",
    }),
    control('ESXI-80-000216', 'V-258771', 'Standard switches and port groups reject forged transmits', {
      checks: ['forged-transmits'],
      on: STANDARD,
    }),
    control('ESXI-80-000217', 'V-258772', 'Standard switches and port groups reject MAC address changes', {
      checks: ['mac-changes'],
      on: STANDARD,
    }),
    control('ESXI-80-000218', 'V-258773', 'Standard switches and port groups reject promiscuous mode', {
      checks: ['promiscuous-mode'],
      on: STANDARD,
    }),
    control('ESXI-80-000220', 'V-258775', 'Standard port groups pass VLAN tags to guests only where authorised', {
      ...authorised('vlan-trunk', 'trunks'),
      on: ['host-port-group'],
    }),
    control('VMCH-80-000200', 'V-258713', 'No VM is open to the dvfilter API', { checks: ['dvfilter-access'] }),
  ],
};
