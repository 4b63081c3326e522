import * as z from 'zod';
import type { ReadContext } from '../../../contract/platform.ts';
import { DriftwallError } from '../../../errors.ts';
import type { Estate } from '../../../estate/estate.ts';
import { refId } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { ifThere } from '../../../http/failure.ts';
import { pick } from '../../../json.ts';
import { NOT_OFFERED, type NsxClient } from '../client.ts';
import { vmsIn } from '../firewall/groups.ts';
import { GLOBAL, idOf, LOCAL, policyUrl } from '../paths.ts';
import { exclusion, isSystemGroup } from '../types/exclusion.ts';
import { group } from '../types/group.ts';
import { virtualMachine } from '../types/virtual-machine.ts';
import { readOrDoubt } from './doubt.ts';
import { lastWriterOf } from './identity.ts';

/** NSX excludes these whether or not it lists them. Their ids may be UUIDs. */
const SYSTEM_GROUPS = ['Edge_NSGroup', 'SystemVM_NSGroup', 'ServiceInsertion_NSGroup'];

interface ExcludeList {
  raw: Attributes;
  members: string[];
}

export interface Exclusions {
  local?: ExcludeList;
  global?: ExcludeList;
  /** The manager's own list with NSX's members, which the plain list leaves out. */
  whole?: ExcludeList;
  /** The ids of the VMs that NSX exempts by itself. */
  vms: string[];
}

export async function readExclusions(
  client: NsxClient,
  snapshot: Snapshot,
  { isFederated, hasVms }: { isFederated: boolean; hasVms: boolean },
): Promise<Exclusions> {
  const readList = (space: string, lacking: number[]): Promise<ExcludeList | undefined> =>
    snapshot.attempt('the exclusion list', { types: [exclusion] }, () =>
      ifThere(excludeListOf(client, space), lacking),
    );
  const [local, whole, global, vms = []] = await Promise.all([
    readList(LOCAL, []),
    readOrDoubt(snapshot, "NSX's own exclusions", [], () => client.ifOffered(excludeListOf(client, LOCAL, true))),
    isFederated ? readList(GLOBAL, NOT_OFFERED) : undefined,
    hasVms
      ? readOrDoubt(snapshot, 'the VMs that NSX exempts', [], () =>
          client.listIfOffered(policyUrl(`${LOCAL}/realized-state/system-excluded-virtual-machines`)),
        )
      : [],
  ]);
  return { local, whole, global, vms: vms.map((vm) => String(pick(vm, 'external_id'))) };
}

async function excludeListOf(client: NsxClient, space: string, system_owned?: true): Promise<ExcludeList> {
  const path = `${space}/settings/firewall/security/exclude-list`;
  const raw = await client.object(path, { system_owned });
  const members = z.array(z.string()).safeParse(raw.members ?? []).data;
  if (!members) throw new DriftwallError(`the members of ${path} are not in a form that driftwall knows.`);
  return { raw, members };
}

/** Under federation both lists apply. Each names its last writer, who answers for any member that came or went. */
export function addExclusions(exclusions: Exclusions, estate: Estate, { snapshot, instances }: ReadContext): void {
  const { local, global, whole, vms } = exclusions;
  const named = estate.all(group).filter(({ builtIn, name }) => builtIn && SYSTEM_GROUPS.includes(name));
  const unlisted = [...named.map(({ key }) => key), ...((local && whole?.members) ?? [])];
  const listsByMember = new Map<string, ExcludeList | undefined>([
    ...unlisted.map((member) => [member, undefined] as const),
    ...[global ?? [], local ?? []].flat().flatMap((list) => list.members.map((member) => [member, list] as const)),
  ]);
  for (const [member, list] of listsByMember) {
    const is_system = !list || isSystemGroup(member, estate);
    const name = estate.get(group, member)?.name ?? idOf(member);
    const changedBy = is_system ? undefined : lastWriterOf(list.raw);
    snapshot.add(
      exclusion,
      { member, is_system },
      { key: member, name, builtIn: is_system || list === global, changedBy },
    );
  }

  // A VM that a group explains is left to that group, so that undoing the VM's tag ends its exclusion.
  const explained = new Set(vms.length > 0 ? [...listsByMember.keys()].flatMap((path) => vmsIn(path, estate)) : []);
  for (const vm of vms.flatMap((id) => estate.get(virtualMachine, id) ?? [])) {
    vm.form.is_exempt = !explained.has(vm.key);
  }

  const writer = lastWriterOf(local?.raw ?? {});
  for (const { attributes } of instances) {
    if (!writer || typeof attributes.member !== 'string') continue;
    snapshot.removedBy.set(refId({ type: exclusion.name, key: attributes.member }), writer);
  }
}
