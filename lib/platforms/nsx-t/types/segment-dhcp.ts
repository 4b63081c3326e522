import { address, addressSet, block, listOf, lowerCase, number, setOf, text } from '../../../estate/codecs.ts';
import { type Attributes, type FieldTable, pick } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { numberOr } from './blocks.ts';

export const dhcpRoutes = setOf(block({ network: address, next_hop: address }));
export const dhcpOptions = setOf(block({ code: number, values: listOf(text) }));

function configsInState({ subnet }: Attributes): Attributes[] | undefined {
  const subnets = recordsIn(subnet);
  if (!subnets.some((each) => 'dhcp_v4_config' in each)) return undefined;
  return subnets.flatMap((each) => [...recordsIn(each.dhcp_v4_config), ...recordsIn(each.dhcp_v6_config)]);
}

function liveConfigs(raw: Attributes): Attributes[] {
  return recordsIn(pick(raw, 'subnets.*.dhcp_config'));
}

/** What the DHCP server of each of a segment's subnets tells its clients. */
export const subnetDhcp = {
  subnet_dhcp: {
    as: setOf(block({ server_address: lowerCase, dns_servers: addressSet })),
    api: liveConfigs,
    state: configsInState,
  },
  subnet_dhcp_options: {
    as: setOf(
      block({
        lease_time: numberOr(86_400),
        preferred_time: number,
        dhcp_option_121: dhcpRoutes,
        dhcp_generic_option: dhcpOptions,
        domain_names: setOf(lowerCase),
        sntp_servers: addressSet,
        excluded_ranges: addressSet,
      }),
    ),
    api: (raw) =>
      liveConfigs(raw).map((config) => ({
        ...config,
        dhcp_option_121: pick(config, 'options.option121.static_routes'),
        dhcp_generic_option: pick(config, 'options.others'),
      })),
    state: (attributes) =>
      configsInState(attributes)?.map((config) => ({
        ...config,
        excluded_ranges: recordsIn(config.excluded_range).map(({ start, end }) => `${start}-${end}`),
      })),
    addedLater: true,
  },
} satisfies FieldTable;
