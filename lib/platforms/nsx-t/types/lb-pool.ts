import { address, addressSet, block, flag, number, setOf, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { numberOr, optionalBlock, trueUnlessSet, unlessZero, wordOr } from './blocks.ts';
import { labels } from './common.ts';

const SNAT_TYPES = new Map([
  ['LBSnatAutoMap', 'AUTOMAP'],
  ['LBSnatDisabled', 'DISABLED'],
  ['LBSnatIpPool', 'IPPOOL'],
]);

function snatOf({ snat_translation }: Attributes): Attributes | undefined {
  return recordsIn(snat_translation).map(({ type, ip_addresses }) => ({
    type: SNAT_TYPES.get(String(type)) ?? type,
    ip_pool_addresses: recordsIn(ip_addresses).map(({ ip_address, prefix_length }) =>
      prefix_length === undefined ? ip_address : `${ip_address}/${prefix_length}`,
    ),
  }))[0];
}

function memberGroupOf({ member_group }: Attributes): Attributes | undefined {
  return recordsIn(member_group).map((group) => {
    const versions = String(group.ip_revision_filter ?? 'IPV4');
    return { ...group, allow_ipv4: versions.includes('IPV4'), allow_ipv6: versions.includes('IPV6') };
  })[0];
}

/** State uses one of two attributes, the older of which holds a single path. */
function monitorsInState({ active_monitor_path, active_monitor_paths }: Attributes): unknown {
  return active_monitor_path || (active_monitor_paths ?? active_monitor_path);
}

export const lbPool = defineObjectType({
  name: 'lb-pool',
  noun: 'load balancer pool',
  fields: {
    ...labels,
    member: {
      as: setOf(
        block({
          ip_address: address,
          /** Empty: the virtual server's `default_pool_member_ports`, else the port that the client asked for. */
          port: text,
          admin_state: wordOr('ENABLED'),
          backup_member: flag,
          weight: numberOr(1),
          max_concurrent_connections: number,
        }),
      ),
      api: 'members',
    },
    member_group: {
      ...optionalBlock(
        'member_group',
        block({ group_path: text, port: text, allow_ipv4: trueUnlessSet, allow_ipv6: flag, max_ip_list_size: number }),
        memberGroupOf,
      ),
      refersTo: ['group'],
    },
    /** Its `type` is `AUTOMAP`, `DISABLED` or `IPPOOL`. */
    snat: {
      as: block({ type: wordOr('AUTOMAP'), ip_pool_addresses: addressSet }),
      api: snatOf,
      state: 'snat.0',
    },
    algorithm: { as: upperCase, default: 'ROUND_ROBIN' },
    min_active_members: { as: number, default: 1 },
    active_monitor_paths: { as: textSet, state: monitorsInState },
    passive_monitor_path: { as: text },
    tcp_multiplexing_enabled: { as: flag },
    tcp_multiplexing_number: { as: number, default: 6, state: unlessZero('tcp_multiplexing_number') },
  },
});
