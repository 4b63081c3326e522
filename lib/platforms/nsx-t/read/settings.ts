import * as z from 'zod';
import type { ReadContext } from '../../../contract/platform.ts';
import { DriftwallError } from '../../../errors.ts';
import type { Estate } from '../../../estate/estate.ts';
import { refId } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { ifThere, NOT_OFFERED, type NsxClient } from '../client.ts';
import { GLOBAL, idOf, LOCAL } from '../paths.ts';
import { exclusion, isSystemGroup } from '../types/exclusion.ts';
import { group } from '../types/group.ts';
import { DISTRIBUTED_FIREWALL, distributedFirewall } from '../types/settings.ts';
import { identityOf, lastWriterOf } from './identity.ts';

const statusSchema = z.object({
  results: z.array(z.object({ context: z.string().optional(), global_status: z.string() })),
});

export async function readFirewallSwitch(client: NsxClient, snapshot: Snapshot): Promise<void> {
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

export interface ExcludeList {
  space: string;
  raw: Attributes;
  members: string[];
}

export function readExcludeList(
  client: NsxClient,
  snapshot: Snapshot,
  space: string,
): Promise<ExcludeList | undefined> {
  const path = `${space}/settings/firewall/security/exclude-list`;
  return snapshot.attempt('the exclusion list', { types: [exclusion] }, async () => {
    const raw = (await ifThere(client.object(path), space === LOCAL ? [] : NOT_OFFERED)) ?? {};
    const members = z.array(z.string()).safeParse(raw.members ?? []).data;
    if (!members) throw new DriftwallError(`the members of ${path} are not in a form that driftwall knows.`);
    return { space, raw, members };
  });
}

/** Under federation both lists apply. Each names its last writer, who answers for any member that came or went. */
export function addExclusions(
  lists: readonly ExcludeList[],
  estate: Estate,
  { snapshot, instances }: ReadContext,
): void {
  const listsByMember = new Map(lists.flatMap((list) => list.members.map((member) => [member, list])));
  for (const [member, { space, raw }] of listsByMember) {
    const excluded = estate.get(group, member);
    const builtIn = isSystemGroup(member, estate) || space === GLOBAL;
    snapshot.add(
      exclusion,
      { member },
      { key: member, name: excluded?.name ?? idOf(member), builtIn, changedBy: lastWriterOf(raw) },
    );
  }
  const writer = lastWriterOf(lists.find(({ space }) => space === LOCAL)?.raw ?? {});
  for (const { attributes } of instances) {
    if (!writer || typeof attributes.member !== 'string') continue;
    snapshot.removedBy.set(refId({ type: exclusion.name, key: attributes.member }), writer);
  }
}
