import { groupBy } from '../../../collections.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { pick, stringsIn, textAt } from '../../../json.ts';
import type { NsxClient } from '../client.ts';
import { CLUSTER_KIND } from '../kinds.ts';
import { ENFORCEMENT_POINT, idOf, LOCAL, policyUrl } from '../paths.ts';
import { clusterFirewall, failedHost, isFirewallOn } from '../types/enforcement.ts';
import { readOrDoubt } from './doubt.ts';
import { type Nodes, nodesOf } from './nodes.ts';

const HOSTS = `${ENFORCEMENT_POINT}/host-transport-nodes`;

const FAILED_STATES = ['failed', 'partial_success', 'error'];

/** Reads each cluster's firewall switch, and the hosts that NSX could not configure. */
export async function readHosts(client: NsxClient, snapshot: Snapshot, nodes: Nodes): Promise<void> {
  const [switches = [], states = []] = await Promise.all([
    readOrDoubt(snapshot, "the clusters' firewall switches", [clusterFirewall], () =>
      client.listIfOffered(policyUrl(`${LOCAL}/${CLUSTER_KIND.collection}`)),
    ),
    readOrDoubt(snapshot, "the hosts' state", [failedHost], () => client.listIfOffered(policyUrl(`${HOSTS}/state`))),
  ]);
  const failures = states.filter(({ state }) => FAILED_STATES.includes(String(state).toLowerCase()));
  // Without this list, any VM may be on the hosts in question.
  const hosts =
    failures.length > 0 || !switches.every(isFirewallOn)
      ? ((await snapshot.optional('the hosts', () => client.listIfOffered(policyUrl(HOSTS)))) ?? [])
      : [];

  const byCluster = groupBy(hosts, (host) => textAt(host, 'node_deployment_info.compute_collection_id'));
  byCluster.delete('');
  const clusters = nodesOf(CLUSTER_KIND, LOCAL, switches);
  for (const { path = '', raw } of clusters) {
    raw.hosts = byCluster.size > 0 ? (byCluster.get(idOf(path)) ?? []).flatMap(idsOf) : undefined;
  }
  nodes.add(clusters);

  const byId = new Map(hosts.flatMap((host) => idsOf(host).map((id) => [id, host])));
  for (const failure of failures) {
    const key = String(failure.transport_node_id);
    const host = byId.get(key);
    const message = stringsIn([failure.failure_message, pick(failure, 'details.*.failure_message')]).find(Boolean);
    const raw = { state: failure.state, message, hosts: host ? idsOf(host) : [key] };
    snapshot.add(failedHost, raw, { key, name: String(host?.display_name ?? key) });
  }
}

/** A host has an id in each of NSX's APIs. */
function idsOf(host: Attributes): string[] {
  return stringsIn([host.id, host.unique_id, host.realization_id, pick(host, 'node_deployment_info.external_id')]);
}
