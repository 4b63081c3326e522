import * as z from 'zod';
import { block, number, optionalNumber, portSet, setOf, text, upperCase } from '../../../estate/codecs.ts';
import type { Attributes, Field } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';

const BLOCKS = new Map([
  ['L4PortSetServiceEntry', 'l4_port_set_entry'],
  ['ICMPTypeServiceEntry', 'icmp_entry'],
  ['IPProtocolServiceEntry', 'ip_protocol_entry'],
  ['EtherTypeServiceEntry', 'ether_type_entry'],
  ['IGMPTypeServiceEntry', 'igmp_entry'],
  ['ALGTypeServiceEntry', 'algorithm_entry'],
  ['NestedServiceServiceEntry', 'nested_service_entry'],
]);

/** Entries have no ids in state, so they are compared by what they match. */
const shape = {
  l4_port_set_entry: setOf(
    block({ protocol: upperCase, destination_ports: portSet, source_ports: portSet }, { protocol: 'l4_protocol' }),
  ),
  icmp_entry: setOf(block({ protocol: text, icmp_type: optionalNumber, icmp_code: optionalNumber })),
  ip_protocol_entry: setOf(block({ protocol: number }, { protocol: 'protocol_number' })),
  ether_type_entry: setOf(block({ ether_type: number })),
  igmp_entry: setOf(z.transform((): { protocol: string } => ({ protocol: 'IGMP' }))),
  algorithm_entry: setOf(
    block(
      { algorithm: upperCase, destination_port: portSet, source_ports: portSet },
      { algorithm: 'alg', destination_port: 'destination_ports' },
    ),
  ),
  nested_service_entry: setOf(block({ nested_service_path: text })),
  unknown_entry: setOf(block({ resource_type: text })),
};

export const serviceEntries = block(shape);

export type ServiceEntries = z.output<typeof serviceEntries>;

/** NSX's one list of entries, sorted into the provider's blocks. */
export function entryBlocks({ service_entries }: Attributes): Record<string, Attributes[]> | undefined {
  const entries = recordsIn(service_entries).filter((entry) => entry.marked_for_delete !== true);
  if (entries.length === 0) return undefined;
  const blocks: Record<string, Attributes[]> = {};
  for (const entry of entries) {
    const name = BLOCKS.get(String(entry.resource_type)) ?? 'unknown_entry';
    blocks[name] = [...(blocks[name] ?? []), entry];
  }
  return blocks;
}

function entryField<Name extends keyof typeof shape>(name: Name): Omit<Field, 'as'> & { as: (typeof shape)[Name] } {
  return { as: shape[name], api: (raw) => entryBlocks(raw)?.[name], compare: 'always' };
}

export const entryFields = {
  l4_port_set_entry: entryField('l4_port_set_entry'),
  icmp_entry: entryField('icmp_entry'),
  ip_protocol_entry: entryField('ip_protocol_entry'),
  ether_type_entry: entryField('ether_type_entry'),
  igmp_entry: entryField('igmp_entry'),
  algorithm_entry: entryField('algorithm_entry'),
  nested_service_entry: { ...entryField('nested_service_entry'), refersTo: ['service'] },
  unknown_entry: entryField('unknown_entry'),
};
