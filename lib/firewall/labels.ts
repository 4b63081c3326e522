import { unique } from '../collections.ts';
import { compareText } from '../text.ts';
import { formatAddressRange } from './addresses.ts';
import type { Catalog } from './catalog.ts';
import { FIRST_IPV6_KEY } from './hosts.ts';
import type { Group } from './model.ts';
import { formatPortRange, LAST_PORT } from './ports.ts';
import { contains, intersect, overlaps, type Ranges, runsOf, sizeOf, span, subtract, union } from './ranges.ts';
import { ofProtocol, protocolName, REAL_SERVICES, WITH_PORTS, WITH_TYPES } from './service-line.ts';

// Sets in the words in which users name ends and services: see selectors.ts.

const EACH_FAMILY = [span(0, FIRST_IPV6_KEY - 1n), span(FIRST_IPV6_KEY, FIRST_IPV6_KEY + (1n << 128n) - 1n)] as const;

/** Addresses, CIDRs and ranges. */
export function keyLabels(keys: Ranges): string[] {
  return EACH_FAMILY.flatMap((all, at) =>
    [...runsOf(intersect(keys, all))].map(([start, end]) => {
      const offset = all[0] as bigint;
      return formatAddressRange({ family: at === 0 ? 4 : 6, first: start - offset, last: end - 1n - offset });
    }),
  );
}

/** The smallest range that holds all the addresses of each family. */
export function spanLabels(keys: Ranges): string[] {
  const parts = EACH_FAMILY.map((all) => intersect(keys, all)).filter((part) => part.length > 0);
  return parts.flatMap((part) => keyLabels([part[0] as bigint, part.at(-1) as bigint]));
}

export function workloadNames({ line }: Catalog, set: Ranges): string[] {
  const hosts = [...line.hostsIn(intersect(set, line.listed))];
  return unique(hosts.flatMap(([, { owners }]) => owners.map(({ name }) => name))).sort(compareText);
}

export interface Vocabulary {
  catalog: Catalog;
  outside: Ranges;
  /** All that `any` stands for on this side. */
  anyone: Ranges;
  /** The groups to name, where a set holds all of one. */
  groups: readonly Group[];
}

export function endLabels({ catalog, outside, anyone, groups }: Vocabulary, set: Ranges): string[] {
  const { line } = catalog;
  const families = union(Object.values(line.family).filter((family) => overlaps(family, set)));
  const holdsAll = (whole: Ranges): boolean => overlaps(set, whole) && contains(set, intersect(whole, families));
  if (holdsAll(anyone)) return ['any'];
  const labels: string[] = [];
  let rest = set;
  const missing = subtract(intersect(outside, families), set);
  if (overlaps(set, outside) && sizeOf(missing) < sizeOf(intersect(set, outside))) {
    labels.push(missing.length > 0 ? `outside except ${keyLabels(line.keysIn(missing)).join(' and ')}` : 'outside');
    rest = subtract(rest, outside);
  }
  for (const { id, name } of groups) {
    const members = intersect(catalog.endpoints({ groups: [id] }).sure, anyone);
    if (!overlaps(rest, members) || !holdsAll(members)) continue;
    labels.push(`group:${name}`);
    rest = subtract(rest, members);
  }
  // Workloads within a range of other addresses are told by that range.
  const others = line.keysIn(subtract(rest, line.listed));
  const ranges = union([...runsOf(line.keysIn(rest))].filter((run) => overlaps(others, run)));
  const labelled = keyLabels(ranges);
  const named = workloadNames(catalog, subtract(rest, line.ofAddresses(labelled)));
  return [...labels, ...named.map((name) => `vm:${name}`), ...labelled];
}

function protocolLabels(protocol: number, services: Ranges): string[] {
  const name = protocolName(protocol);
  const details = [...runsOf(services)].map(
    ([start, end]) => [Number(start & 0xffffn), Number((end - 1n) & 0xffffn)] as const,
  );
  const isWhole = details.some(([first, last]) => first <= 1 && last === LAST_PORT);
  if (isWhole || ![...WITH_PORTS, ...WITH_TYPES].includes(protocol)) return [name];
  if (WITH_PORTS.includes(protocol)) return details.map((range) => `${name}/${formatPortRange(range)}`);
  return details.map(([first, last]) => {
    const isOneCode = first === last;
    return `${name}/${formatPortRange([first >> 8, last >> 8])}${isOneCode ? `/${first % 256}` : ''}`;
  });
}

/** Such as `tcp/5432`, `udp/1-1024` and `icmp`, or `any`. */
export function serviceLabels(services: Ranges): string[] {
  const listed = (set: Ranges): string[] => {
    const protocols = [...runsOf(set)].flatMap(([start, end]) => {
      const [first, last] = [Number(start >> 16n), Number((end - 1n) >> 16n)];
      return Array.from({ length: last - first + 1 }, (_, at) => first + at);
    });
    return unique(protocols).flatMap((protocol) => protocolLabels(protocol, intersect(set, ofProtocol(protocol))));
  };
  const lacking = Object.values(REAL_SERVICES).map((real) => subtract(real, services));
  if (lacking.some((set) => set.length === 0)) return ['any'];
  const usual = union([...WITH_PORTS, ...WITH_TYPES].map((protocol) => ofProtocol(protocol)));
  const hasAllOthers = lacking.some((set) => contains(usual, set));
  return hasAllOthers ? [...listed(intersect(services, usual)), 'other protocols'] : listed(services);
}
