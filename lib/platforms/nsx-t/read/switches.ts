import * as z from 'zod';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { ifThere } from '../../../http/failure.ts';
import { NOT_OFFERED, type NsxClient } from '../client.ts';
import { GLOBAL, isVpc, LOCAL, policyUrl } from '../paths.ts';
import { firewallSwitch } from '../types/enforcement.ts';
import { DISTRIBUTED_FIREWALL, distributedFirewall } from '../types/settings.ts';
import { readOrDoubt } from './doubt.ts';
import { identityOf } from './identity.ts';
import type { Space } from './spaces.ts';

const statusSchema = z.object({
  results: z.array(z.object({ context: z.string().optional(), global_status: z.string() })),
});

/** The manager's own switch for the distributed firewall. */
export async function readMainSwitch(client: NsxClient, snapshot: Snapshot): Promise<void> {
  await snapshot.attempt('whether the distributed firewall is on', { types: [distributedFirewall] }, async () => {
    const settings = await ifThere(client.object(DISTRIBUTED_FIREWALL), NOT_OFFERED);
    const enable_firewall = settings?.enable_firewall ?? (await readOlderSwitch(client));
    const identity = { ...identityOf(DISTRIBUTED_FIREWALL, settings ?? {}), name: 'distributed firewall' };
    snapshot.add(distributedFirewall, { enable_firewall }, identity);
  });
}

async function readOlderSwitch(client: NsxClient): Promise<boolean> {
  const { results } = await client.get({ path: '/api/v1/firewall/status' }, statusSchema);
  return !results.some(
    ({ context = 'transport_nodes', global_status }) => context === 'transport_nodes' && global_status === 'DISABLED',
  );
}

/** The switches of the projects, and under federation those of the Global Manager and its sites. */
export async function readOtherSwitches(
  client: NsxClient,
  snapshot: Snapshot,
  spaces: readonly Space[],
): Promise<void> {
  const sites = await readOrDoubt(snapshot, 'the sites of the federation', [firewallSwitch], () =>
    client.listIfOffered(policyUrl(`${GLOBAL}/sites`)),
  );
  const owners = [
    ...spaces.filter(({ path }) => path !== LOCAL && !isVpc(path)),
    ...(sites ?? []).map(({ id, display_name }) => ({
      path: `${GLOBAL}/sites/${id}`,
      name: `site ${display_name || id}`,
    })),
  ];
  await Promise.all(
    owners.map(({ path, name }) => {
      const key = `${path}/settings/firewall/security`;
      return readOrDoubt(snapshot, `whether the firewall of ${name} is on`, [firewallSwitch], async () => {
        const raw = await client.ifOffered(client.object(key));
        if (raw) snapshot.add(firewallSwitch, raw, { ...identityOf(key, raw), name });
      });
    }),
  );
}
