import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt, textAt } from '../../../json.ts';
import { notice, type Reader } from './reader.ts';

/** Notes what an NSX-V edge gateway does to traffic beside its firewall rules. Its own reply holds all of it. */
export function noticeLegacyServices(
  reader: Reader,
  edge: { key: string; name: string },
  configuration: unknown,
): void {
  const note = (key: string, what: string, reach: Parameters<typeof notice>[3]): void =>
    notice(reader, `${edge.key}/${key}`, `${what} of edge gateway ${edge.name}`, { firewall: edge.key, ...reach });
  const enabledIn = (service: string, items: string): Attributes[] =>
    recordsAt(configuration, `EdgeGatewayServiceConfiguration.${service}`)
      .filter(isEnabled)
      .flatMap((one) => recordsAt(one, items));

  if (textAt(configuration, 'AdvancedNetworkingEnabled') === 'true') {
    note('advanced', 'a rule that only NSX-V shows, or a service,', {});
  }
  const matchesTranslated = enabledIn('FirewallService', 'FirewallRule').some(
    (rule) => textAt(rule, 'MatchOnTranslate') === 'true',
  );
  for (const [index, rule] of enabledIn('NatService', 'NatRule').entries()) {
    if (!isEnabled(rule) || textAt(rule, 'RuleType').toUpperCase() !== 'DNAT') continue;
    const id = textAt(rule, 'Id') || `#${index + 1}`;
    const field = (name: string): string => textAt(rule, `GatewayNatRule.${name}`);
    const protocol = field('Protocol').replace(/^tcpudp$/i, 'tcp+udp');
    // The firewall sees the address that a packet was sent to, so its word on the translated one proves nothing.
    const port = /^\d/.test(field('TranslatedPort')) ? field('TranslatedPort') : field('OriginalPort');
    note(`nat/${id}`, `NAT rule ${id}`, { destinations: [field('TranslatedIp')], protocol, ports: [port] });
    if (!matchesTranslated) continue;
    const sentTo = { destinations: [field('OriginalIp')], protocol, ports: [field('OriginalPort')] };
    note(`nat/${id}/original`, `NAT rule ${id}`, sentTo);
  }
  for (const pool of enabledIn('LoadBalancerService', 'Pool')) {
    const destinations = asList(pick(pool, 'Member.*.IpAddress')).map(String);
    const name = textAt(pool, 'Name');
    if (destinations.length > 0) note(`pool/${name}`, `load balancer pool ${name}`, { destinations });
  }
}

function isEnabled(item: Attributes): boolean {
  return textAt(item, 'IsEnabled') !== 'false';
}
