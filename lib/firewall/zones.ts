import { type Box, box, isFilled, within } from './box.ts';
import type { EndpointLine } from './endpoint-line.ts';
import type { Firewall } from './model.ts';
import { intersect, NOTHING, type Ranges, subtract, union } from './ranges.ts';
import { REAL_SERVICES, REAL_SOURCE_PORTS } from './service-line.ts';

/** The traffic that one firewall sees. In each list, the traffic that makes the best example comes first. */
export interface Zones {
  /** The workloads that it filters, or what lies behind a gateway. */
  inside: Ranges;
  /** A gateway's networks are known. If not, `inside` is every internal address. */
  hasKnownNetworks?: boolean;
  fromOutside: readonly Box[];
  others: readonly Box[];
  /**
   * Traffic that it may or may not see: for a gateway, what stays on one side of it; for a distributed firewall, what
   * goes to or from an address that may be a workload that is not listed.
   */
  doubtful: readonly Box[];
  /** It would see these once a workload gains an address in the family that it lacks, or one is added. */
  future: Record<'new-address' | 'new-workload', readonly Box[]>;
}

/** The packets that can exist between pairs of sets: both ends in one family, IPv4 first. */
export function trafficBetween(line: EndpointLine, pairs: readonly (readonly [from: Ranges, to: Ranges])[]): Box[] {
  const boxes = pairs.map(([from, to]) => box({ from, to })).filter(isFilled);
  return ([4, 6] as const).flatMap((family) => {
    const ends = line.family[family];
    return within(boxes, [{ from: ends, to: ends, service: REAL_SERVICES[family], sourcePort: REAL_SOURCE_PORTS }]);
  });
}

function distributedZones(line: EndpointLine, { unlistedWorkloads }: Firewall): Zones {
  const { listed, outside } = line;
  const unlisted = unlistedWorkloads ? line.unlisted : NOTHING;
  const machines = subtract(line.bare, outside);
  const inside = union([listed, unlisted]);
  const toAndFrom = (ends: Ranges): Box[] => {
    const peers = union([listed, line.bare, ends]);
    return trafficBetween(line, [
      [peers, ends],
      [ends, peers],
    ]);
  };
  return {
    inside,
    fromOutside: trafficBetween(line, [
      [outside, listed],
      [outside, unlisted],
    ]),
    others: trafficBetween(line, [
      [listed, listed],
      [machines, listed],
      [listed, outside],
      [listed, machines],
      [machines, unlisted],
      [unlisted, outside],
    ]),
    doubtful: trafficBetween(line, [
      [listed, unlisted],
      [unlisted, union([inside, machines])],
    ]),
    future: {
      'new-address': toAndFrom(line.latent),
      'new-workload': unlistedWorkloads ? [] : toAndFrom(line.unlisted),
    },
  };
}

function gatewayZones(line: EndpointLine, behind: Ranges): Zones {
  const everyone = union([line.addressed, line.bare]);
  const isKnown = behind.length > 0;
  const inside = isKnown ? intersect(everyone, behind) : subtract(everyone, line.outside);
  const beyond = subtract(everyone, inside);
  const outside = intersect(beyond, line.outside);
  const neighbours = subtract(beyond, outside);
  return {
    inside,
    hasKnownNetworks: isKnown,
    fromOutside: trafficBetween(line, [[outside, inside]]),
    others: trafficBetween(line, [
      [neighbours, inside],
      [inside, outside],
      [inside, isKnown ? neighbours : inside],
    ]),
    doubtful: trafficBetween(line, [
      [inside, isKnown ? inside : NOTHING],
      [beyond, beyond],
    ]),
    future: { 'new-address': [], 'new-workload': [] },
  };
}

/** `behind` is what the model's paths put behind a gateway. */
export function zonesOf(line: EndpointLine, firewall: Firewall, behind: Ranges): Zones {
  if (firewall.kind === 'distributed') return distributedZones(line, firewall);
  return gatewayZones(line, union([behind, line.ofAddresses(firewall.inside ?? [])]));
}
