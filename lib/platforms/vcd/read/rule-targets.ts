import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt, textAt } from '../../../json.ts';
import type { Entity } from '../client.ts';
import { portProfileResource } from '../types/port-profile.ts';
import { readGroups } from './groups.ts';
import { readPortProfiles } from './port-profiles.ts';
import type { Named, Reader } from './reader.ts';

/** Reads groups and port profiles. `owners` are the keys of edge gateways and VDC groups, and `rules` are their rules. */
export async function readRuleTargets(
  reader: Reader,
  owners: readonly string[],
  rules: readonly Entity[],
): Promise<void> {
  const own = (...types: string[]): Attributes[] => reader.managed(...types).filter(reader.isInOrg);
  const recorded = [
    ...own('vcd_nsxt_firewall', 'vcd_nsxt_distributed_firewall').flatMap((one) => recordsAt(one, 'rule')),
    ...own('vcd_nsxt_distributed_firewall_rule', 'vcd_nsxt_nat_rule'),
  ];
  const namedIn = (attributes: string[], fields: string[]): Named => ({
    recorded: valuesAt(recorded, attributes).map(String),
    live: new Map(valuesAt(rules, fields).map((ref) => [textAt(ref, 'id'), textAt(ref, 'name') || textAt(ref, 'id')])),
  });
  const groups = namedIn(['source_ids', 'destination_ids'], ['sourceFirewallGroups', 'destinationFirewallGroups']);
  const profiles = namedIn(
    ['app_port_profile_ids', 'app_port_profile_id'],
    ['applicationPortProfiles', 'applicationPortProfile'],
  );
  const hasProfiles = owners.length > 0 || own(...portProfileResource.names).length > 0;
  await Promise.all([readGroups(reader, owners, groups), hasProfiles && readPortProfiles(reader, profiles)]);
}

function valuesAt(records: readonly Attributes[], paths: readonly string[]): unknown[] {
  return records.flatMap((record) => paths.flatMap((path) => asList(pick(record, path))));
}
