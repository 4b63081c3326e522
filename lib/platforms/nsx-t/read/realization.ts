import * as z from 'zod';
import { groupBy, unique } from '../../../collections.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { stringsIn, textAt } from '../../../json.ts';
import type { NsxClient } from '../client.ts';
import { idOf, LOCAL, policyUrl, spaceOf, stepsOf } from '../paths.ts';
import { readOrDoubt } from './doubt.ts';
import type { Node, Nodes } from './nodes.ts';

const REALIZED = `${LOCAL}/realized-state`;

/** A failure need not raise an alarm, so the policies that were edited last are asked about too. */
const LATEST = 4;

const statusSchema = z.object({
  publish_status: z.string(),
  consolidated_status: z.object({ consolidated_status: z.string().optional() }).optional(),
});

/** Gives each policy that NSX failed to realize its `realization_error`. */
export async function markFailedPolicies(client: NsxClient, nodes: Nodes, snapshot: Snapshot): Promise<void> {
  const policies = [...nodes.of('SecurityPolicy'), ...nodes.of('GatewayPolicy')];
  const alarms = await readOrDoubt(snapshot, 'the realization alarms', [], () =>
    client.listIfOffered(policyUrl(`${REALIZED}/alarms`)),
  );
  const policyAt = policyFinder(policies, nodes);
  const byPolicy = groupBy(alarms ?? [], (alarm) => policyAt(textAt(alarm, 'source_reference')));
  const latest = policies
    .filter(({ path = '' }) => spaceOf(path) === LOCAL)
    .sort((a, b) => Number(b.raw._last_modified_time ?? 0) - Number(a.raw._last_modified_time ?? 0))
    .slice(0, LATEST);
  await Promise.all(
    unique([...byPolicy.keys(), ...latest]).map(async (policy) => {
      if (!policy?.path) return;
      const [alarm] = byPolicy.get(policy) ?? [];
      const hasFailed = await snapshot.optional(`the status of ${policy.path}`, () => askIfFailed(client, policy));
      // An alarm can outlast its cause.
      if (!(hasFailed ?? alarm)) return;
      policy.raw.realization_error = textAt(alarm, 'message') || 'Its status is ERROR.';
    }),
  );
}

/** Nothing when the manager does not say, or is still at work. */
async function askIfFailed(client: NsxClient, { path }: Node): Promise<boolean | undefined> {
  const request = { path: policyUrl(`${REALIZED}/status`), query: { intent_path: path } };
  const status = await client.ifOffered(client.get(request, statusSchema));
  const [published, whole = 'SUCCESS'] = [status?.publish_status, status?.consolidated_status?.consolidated_status];
  if (published === 'ERROR' || whole === 'ERROR') return true;
  return published === 'REALIZED' && whole === 'SUCCESS' ? false : undefined;
}

/** An alarm names a policy or its rule, or else the section that was to be made of it: by id, or as `DOMAIN.ID`. */
function policyFinder(policies: readonly Node[], nodes: Nodes): (reference: string) => Node | undefined {
  const bySection = new Map(
    policies.flatMap((policy) => {
      const inDomain = stepsOf(policy.path ?? '').map(({ path }) => idOf(path));
      return stringsIn([policy.raw.unique_id, inDomain.join('.')]).map((id) => [id, policy]);
    }),
  );
  return (reference) => {
    const intent = stepsOf(reference).find(({ kind }) => kind.type?.endsWith('-policy'));
    return intent ? nodes.at(intent.path) : bySection.get(/\/firewall-sections\/([^/]+)/.exec(reference)?.[1] ?? '');
  };
}
