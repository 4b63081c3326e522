import type { Assessment, AssessmentContext, ChildClaims, ClaimContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, lowerCase, number, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { recordsAt } from '../../../json.ts';
import { typeOf } from '../api/soap.ts';
import { claimOn, nameIn } from '../claims.ts';
import { deviceIdentity, type Reading, withFacts } from '../entity.ts';
import { isOn, onlyIf, shareFields, unreported } from '../fields.ts';

const ADAPTER_TYPES = new Map([
  ['VirtualE1000', 'e1000'],
  ['VirtualE1000e', 'e1000e'],
  ['VirtualPCNet32', 'pcnet32'],
  ['VirtualSriovEthernetCard', 'sriov'],
  ['VirtualVmxnet', 'unknown'],
  ['VirtualVmxnet2', 'vmxnet2'],
  ['VirtualVmxnet3', 'vmxnet3'],
  ['VirtualVmxnet3Vrdma', 'vmxnet3vrdma'],
]);
const NETWORKS = ['distributed-port-group', 'network'];
/** The device key of a VM's first network adapter. */
const FIRST_KEY = 4000;

export const networkInterface = defineAssessedType({
  name: 'network-interface',
  noun: 'NIC',
  inventory: true,
  fields: {
    network_id: { as: text, severity: 'high', refersTo: NETWORKS },
    adapter_type: { as: lowerCase, compare: 'if-set' },
    use_static_mac: { as: flag, api: ({ addressType }) => lowerCase.parse(addressType) === 'manual' },
    mac_address: {
      as: lowerCase,
      api: 'macAddress',
      state: onlyIf((state) => isOn(state.use_static_mac), 'mac_address'),
    },
    bandwidth_limit: { as: number, api: 'resourceAllocation.limit', default: -1 },
    bandwidth_reservation: { as: number, api: 'resourceAllocation.reservation' },
    ...shareFields('bandwidth', 'resourceAllocation.share'),
    physical_function: { as: text, api: 'sriovBacking.physicalFunctionBacking.id', addedLater: true },
    unreported,
  },
  assess,
});

export function addNetworkInterfaces(devices: Attributes[], vm: LiveObject, { inventory, snapshot }: Reading): void {
  for (const device of devices) {
    const adapter_type = ADAPTER_TYPES.get(typeOf(device)) ?? ('macAddress' in device ? 'unknown' : undefined);
    if (!adapter_type) continue;
    const raw = withFacts(device, { adapter_type, network_id: inventory.networkOf(device.backing) });
    snapshot.add(networkInterface, raw, deviceIdentity(vm, device.key));
  }
}

export function networkInterfaceClaims(attributes: Attributes, vm: LiveObject, context: ClaimContext): ChildClaims[] {
  if (attributes.network_interface === undefined) return [];
  const claims = recordsAt(attributes, 'network_interface').map((nic, index) => {
    const { key, name } = deviceIdentity(vm, Number(nic.key) > 0 ? nic.key : FIRST_KEY + index);
    return { ...claimOn(networkInterface, nic, context, key), name };
  });
  return [{ attribute: 'network_interface', type: networkInterface, claims, ordered: false, owns: () => true }];
}

function assess({ live, expected, changes }: Drift, { estate }: AssessmentContext): Assessment {
  const [now, before] = [live, expected].map((nic) => nameIn(estate, NETWORKS, nic?.form.network_id) || 'no network');
  const parent = (live ?? expected)?.parent;
  const vm = parent && estate.at(parent);
  const subject = `VM ${vm?.name}`;
  if (!live) return { title: `${subject} lost its NIC on ${before}`, changedBy: vm?.changedBy };
  if (!expected) return { title: `${subject} gained a NIC on ${now}`, severity: 'high' };
  if (!changes.some(({ field }) => field === 'network_id')) return {};
  return {
    title: `A NIC of ${subject} moved from ${before} to ${now}`,
    severity: live.form.network_id ? 'high' : 'medium',
  };
}
