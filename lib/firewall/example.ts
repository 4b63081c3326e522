import type { Flow } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import type { Packet } from './box.ts';
import type { Catalog } from './catalog.ts';
import { type Clause, ruleOf } from './clause.ts';
import type { Firewall, Group } from './model.ts';
import { has } from './ranges.ts';
import { formatService, hasPorts, USUAL_SOURCE_PORT } from './service-line.ts';

/** A packet that a search found, and what became of it. */
export interface Example {
  packet: Packet;
  firewall: Firewall | undefined;
  decider: Clause | undefined;
  isCertain: boolean;
}

function endAt({ line }: Catalog, point: bigint): Flow['from'] {
  const names = line.hostAt(point)?.owners.map(({ name }) => name) ?? [];
  const ip = line.addressAt(point);
  return {
    ...(names.length === 1 && { name: names[0] }),
    ...(ip !== undefined && { ip }),
    ...(names.length > 1 && { oneOf: names }),
  };
}

/** The smallest group that lists the workload says most about it. */
function zoneAt(catalog: Catalog, point: bigint): string {
  const owner = catalog.line.hostAt(point)?.owners[0];
  if (!owner) return has(catalog.line.outside, point) ? 'outside' : 'internal';
  const size = ({ workloads = [] }: Group): number => workloads.length;
  const groups = catalog.usersOf(`workload ${owner.id}`).filter((part) => part.part === 'group');
  return groups.sort((a, b) => size(a) - size(b) || compareText(a.name, b.name))[0]?.name ?? 'internal';
}

export function flowOf(catalog: Catalog, effect: Flow['effect'], example: Example): Flow {
  const { packet, firewall, decider, isCertain } = example;
  const rule = decider && ruleOf(decider);
  const needsSourcePort = hasPorts(packet.service) && packet.sourcePort !== USUAL_SOURCE_PORT;
  return {
    effect,
    from: endAt(catalog, packet.from),
    to: endAt(catalog, packet.to),
    service: formatService(packet.service),
    ...(needsSourcePort && { sourcePort: Number(packet.sourcePort) }),
    ...(rule && { rule: rule.id, ruleName: rule.name }),
    ...(firewall?.kind === 'gateway' && { gateway: firewall.name }),
    between: { from: zoneAt(catalog, packet.from), to: zoneAt(catalog, packet.to) },
    ...(!isCertain && { certain: false as const }),
  };
}
