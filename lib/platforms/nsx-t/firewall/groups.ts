import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../../collections.ts';
import { translator } from '../../../difference/translator.ts';
import { toSet } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { EndpointList, Group } from '../../../firewall/model.ts';
import { canonical } from '../../../json.ts';
import { isProject, isVpc, LOCAL } from '../paths.ts';
import { tagText } from '../types/common.ts';
import { type GroupForm, group } from '../types/group.ts';
import { correctedMembers, reportedMembers } from '../types/members.ts';
import { space } from '../types/settings.ts';
import { virtualMachine } from '../types/virtual-machine.ts';
import { withNested } from './endpoints.ts';
import { isMalicious, outsideAddresses } from './malicious.ts';
import { atMostMeeting, membersOf } from './membership.ts';
import { subnetsIn } from './ports.ts';

const vmsBySpace = indexOn(virtualMachine, ({ form }) => [form.project, form.vpc]);

/** Thousands of groups can be in doubt at once, so they share one list of what they may hold. */
const EVERY_VM = '#every-vm';

export function keysOf(objects: readonly LiveObject[]): string[] {
  return objects.map(({ key }) => key).sort();
}

/** A group, and beside it those of its members that are uncertain. */
function groupParts(live: LiveObject<GroupForm>, estate: Estate): Group[] {
  const { key: id, name, form } = live;
  const named = { part: 'group', id, name } as const;
  // Who is logged in where cannot be known here, so an identity group only bounds its members.
  const isIdentity = form.extended_criteria.length > 0;
  if (isIdentity && isDeepStrictEqual(form.criteria, group.blank.criteria)) {
    return [{ ...named, workloads: keysOf(estate.all(virtualMachine)), bound: 'at-most' }];
  }
  const { vms, partly, addresses, groups, unknown } = membersOf(form.criteria, id, estate);
  const answer = unknown.length > 0 ? estate.get(reportedMembers, id)?.form : undefined;
  const reported = answer?.terms.every((term) => unknown.includes(term)) ? answer : undefined;
  const unanswered = unknown.filter((term) => !reported?.terms.includes(term));
  const candidates = atMostMeeting(form.criteria, unanswered, estate);
  const confirmed = corrected(live, keysOf(vms), estate);
  const unsure: EndpointList = {
    workloads: keysOf(unique([...partly, ...(candidates ?? [])])),
    ...(!confirmed && { groups: [EVERY_VM] }),
    ...(form.criteria.condition.some(isMalicious) && { addresses: outsideAddresses(estate) }),
  };
  const isAnyUnsure = unsure.workloads?.length || unsure.groups || unsure.addresses;
  const partial: Group[] = isAnyUnsure ? [{ ...named, id: `${id}#partly`, ...unsure, bound: 'at-most' }] : [];
  return [
    {
      part: 'group',
      id,
      name,
      workloads: [...(confirmed ?? []), ...(reported?.vms ?? [])],
      addresses: toSet([...addresses, ...(reported?.addresses ?? [])].filter(parseAddressRange)),
      groups: [...groups, ...partial.map((each) => each.id)],
      ...(form.criteria.condition.length > 0 && { dynamic: true }),
      ...(!candidates && { bound: 'at-least' }),
      ...(candidates && isIdentity && { bound: 'at-most' }),
    },
    ...partial,
  ];
}

/** The VMs that were worked out, with what the manager said otherwise. Nothing when they cannot be trusted. */
function corrected({ key, form }: LiveObject<GroupForm>, vms: string[], estate: Estate): string[] | undefined {
  const correction = form.criteria.condition.length > 0 ? estate.get(correctedMembers, key)?.form : undefined;
  if (!correction?.terms.every((term) => form.criteria.condition.map(canonical).includes(term))) return vms;
  const removed = new Set(correction.removed);
  return correction.is_unconfirmed ? undefined : toSet([...vms.filter((id) => !removed.has(id)), ...correction.added]);
}

/** The ids of the VMs that are surely in a group, at any depth. */
export function vmsIn(path: string, estate: Estate): string[] {
  const nested = [...withNested([path], estate)].flatMap((each) => estate.get(group, each) ?? []);
  return toSet(
    nested
      .flatMap((each) => groupParts(each, estate))
      .flatMap(({ workloads = [], bound }) => (bound === 'at-most' ? [] : workloads)),
  );
}

export const groupTranslators = [
  translator(group, groupParts),

  translator(space, ({ key }, estate) =>
    key === LOCAL && estate.all(correctedMembers).some(({ form }) => form.is_unconfirmed)
      ? { part: 'group', id: EVERY_VM, name: 'any VM', workloads: keysOf(estate.all(virtualMachine)), bound: 'at-most' }
      : [],
  ),

  // The workloads to which a project's or a VPC's rules apply.
  translator(space, ({ key: id, name, form }, estate) => {
    if (!isProject(id)) return [];
    if (form.vms_listed) return { part: 'group', id, name, workloads: keysOf(estate.find(vmsBySpace, id)) };
    const possible = isVpc(id)
      ? { addresses: subnetsIn(id, estate).flatMap((subnet) => subnet.form.ip_addresses) }
      : { workloads: keysOf(estate.all(virtualMachine)) };
    return { part: 'group', id, name, ...possible, bound: 'at-most' };
  }),

  translator(virtualMachine, ({ key: id, name, form }) => ({
    part: 'workload',
    id,
    name,
    addresses: form.interfaces.flatMap((each) => each.addresses),
    ...(form.tag.length > 0 && { tags: form.tag.map(tagText) }),
  })),
];
