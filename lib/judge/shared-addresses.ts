import type { ModelPatch, Part, Workload } from '../firewall/model.ts';
import type { Flow } from '../report/schema.ts';

/**
 * Where a platform does not say which of several VMs has which address, an example may hold a neighbour's. When the
 * patch is about one of those VMs, the flow names it instead.
 */
export function namingMovedWorkloads(
  flows: readonly Flow[],
  { removed, added }: ModelPatch,
  workloadOf: (id: string) => Workload | undefined,
): Flow[] {
  if (flows.every(({ certain }) => certain !== false)) return [...flows];
  const [before, after] = [new Set(removed.flatMap(mentions)), new Set(added.flatMap(mentions))];
  const moved = [...before, ...after]
    .filter((mention) => before.has(mention) !== after.has(mention))
    .flatMap((mention) => workloadOf(mention.slice(mention.indexOf('\n') + 1)) ?? [])
    .filter(({ addressesShared }) => addressesShared);
  return flows.map((flow) => {
    const at = ({ name, ip = '' }: Flow['from']): Workload | undefined =>
      flow.certain === false && !name ? moved.find(({ addresses }) => addresses.includes(ip)) : undefined;
    const [from, to] = [at(flow.from), at(flow.to)];
    return { ...flow, ...(from && { from: { name: from.name } }), ...(to && to !== from && { to: { name: to.name } }) };
  });
}

/** Each workload that a part lists, after the part's own id. */
function mentions(part: Part): string[] {
  const lists = part.part === 'rule' ? [part.sources, part.destinations, part.appliesTo] : [part];
  return lists
    .flatMap((list) => (list !== 'any' && 'workloads' in list && list.workloads) || [])
    .map((id) => `${part.id}\n${id}`);
}
