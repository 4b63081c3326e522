import type { Undecided, Violation } from '../../contract/check.ts';
import { about, outOfBudget } from '../../contract/firewall-check.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import { workloadNames } from '../../firewall/labels.ts';
import { bypassBy } from '../../firewall/paths/bypasses.ts';
import { listSome } from '../../text.ts';

/** The part of `deny-by-default` that is about NAT rules which take every port past their gateway's firewall. */
export function* natBypasses(engine: FirewallEngine): Generator<Violation | Undecided> {
  const { catalog } = engine;
  for (const nat of engine.hasPaths ? engine.partsOf('nat') : []) {
    const search = engine.newSearch();
    const bypass = bypassBy(engine.world, nat, search);
    if (search.undecided) yield outOfBudget(`what NAT rule ${nat.name} lets past the firewall`, nat.origin);
    if (!bypass) continue;
    const { name, external = ['any address'], internal = [] } = nat;
    const gateway = engine.world.layout.gateway(nat.gateway)?.name;
    const workloads = workloadNames(catalog, catalog.line.ofAddresses(internal));
    yield {
      ...about(nat),
      severity: bypass.getsIn ? 'high' : 'medium',
      title: `No deny by default on gateway ${gateway}: NAT rule ${name} bypasses its firewall on every port`,
      detail: `Whatever is sent to ${listSome(external)} goes on to ${listSome(workloads.length > 0 ? workloads : internal)}, and no rule of the gateway sees it.`,
      fix: `Allow what must pass with a rule on ${gateway}, then have the firewall match the internal address of ${name}. In Terraform, set firewall_match = "MATCH_INTERNAL_ADDRESS".`,
      flows: [bypass.flow],
      ...(workloads.length > 0 && { workloads }),
      evidence: [[...external], [...internal]],
    };
  }
}
