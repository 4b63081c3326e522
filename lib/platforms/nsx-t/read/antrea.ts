import type { ReadContext } from '../../../contract/platform.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList } from '../../../json.ts';
import type { NsxClient } from '../client.ts';
import { collectionOf, ENFORCEMENT_POINT, LOCAL, policyUrl, spaceOf } from '../paths.ts';
import { securityPolicy } from '../types/policy.ts';
import { readOrDoubt } from './doubt.ts';
import type { Node, Nodes } from './nodes.ts';

const SPAN = 'SecurityPolicyContainerCluster';

/** How many policies to ask about on a manager that shows no Antrea cluster. */
const MOST_SUSPECTS = 6;

/**
 * Marks the security policies that a Kubernetes cluster's Antrea enforces, on its pods alone. They stand among the
 * others, and not every manager says in a policy or a tree which they are. Asking costs a request for each.
 */
export async function markAntreaPolicies(
  client: NsxClient,
  nodes: Nodes,
  { snapshot, instances }: ReadContext,
): Promise<void> {
  const spanned = new Set([
    ...nodes.of(SPAN).map(({ path = '' }) => collectionOf(collectionOf(path))),
    ...instances
      .filter(({ type }) => type.endsWith('_container_cluster'))
      .map(({ attributes }) => attributes.policy_path),
  ]);
  const policies = nodes
    .of('SecurityPolicy')
    .filter(({ path = '', raw }) => spaceOf(path) === LOCAL && !raw.is_default);
  for (const { path, raw } of policies) raw.is_antrea = raw.target_type === 'ANTREA' || spanned.has(path);
  const unknown = nodes.hasAny(SPAN) ? [] : policies.filter(({ raw }) => !raw.is_antrea && !raw.target_type);
  if (unknown.length === 0) return;

  const clusters = await readOrDoubt(snapshot, 'the Antrea clusters', [], () =>
    client.listIfOffered(policyUrl(`${ENFORCEMENT_POINT}/cluster-control-planes`)),
  );
  const asked = clusters?.length ? unknown : suspectsAmong(unknown, nodes);
  await Promise.all(
    asked.map(({ path, raw }) =>
      snapshot.attempt(`where ${path} is enforced`, { types: [securityPolicy], key: path }, async () => {
        raw.is_antrea = Boolean((await client.listIfOffered(policyUrl(`${path}/container-cluster-span`)))?.length);
      }),
    ),
  );
}

/** The dearest mistake would be to credit VMs with a rule that drops everything for pods. */
function suspectsAmong(policies: readonly Node[], nodes: Nodes): Node[] {
  const dropping = nodes.of('Rule').filter(({ raw }) => dropsEverything(raw));
  const paths = new Set(dropping.map(({ path = '' }) => collectionOf(collectionOf(path))));
  const isWide = ({ raw }: Node): number => Number(isAny(raw.scope));
  return policies
    .filter(({ path = '' }) => paths.has(path))
    .sort((a, b) => isWide(b) - isWide(a))
    .slice(0, MOST_SUSPECTS);
}

function dropsEverything({ action, source_groups, destination_groups, services }: Attributes): boolean {
  return action !== 'ALLOW' && [source_groups, destination_groups, services].every(isAny);
}

function isAny(list: unknown): boolean {
  return asList(list).every((item) => String(item).toUpperCase() === 'ANY');
}
