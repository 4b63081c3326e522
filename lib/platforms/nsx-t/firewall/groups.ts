import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../../collections.ts';
import { translator } from '../../../difference/translator.ts';
import { toSet } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Group, Part } from '../../../firewall/model.ts';
import { isProject } from '../paths.ts';
import { exclusion, isSystemGroup } from '../types/exclusion.ts';
import { type GroupForm, group, reportedMembers } from '../types/group.ts';
import { DISTRIBUTED_FIREWALL, space } from '../types/settings.ts';
import { virtualMachine } from '../types/virtual-machine.ts';
import { atMostMeeting, membersOf } from './membership.ts';

/** NSX never filters its own appliances. */
const SYSTEM_VMS = ['EDGE', 'MP', 'SERVICE', 'INTELLIGENCE', 'VC_SYSTEM'];

const vmsByProject = indexOn(virtualMachine, ({ form }) => [form.project]);

function keysOf(objects: readonly LiveObject[]): string[] {
  return objects.map(({ key }) => key).sort();
}

function groupParts({ key: id, name, form }: LiveObject<GroupForm>, estate: Estate): Group[] {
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
  const unsure = unique([...partly, ...(candidates ?? [])]);
  const partial: Group[] =
    unsure.length > 0 ? [{ ...named, id: `${id}#partly`, workloads: keysOf(unsure), bound: 'at-most' }] : [];
  return [
    {
      ...named,
      workloads: [...keysOf(vms), ...(reported?.vms ?? [])],
      addresses: toSet([...addresses, ...(reported?.addresses ?? [])].filter(parseAddressRange)),
      groups: [...groups, ...partial.map((each) => each.id)],
      ...(!candidates && { bound: 'at-least' }),
      ...(candidates && isIdentity && { bound: 'at-most' }),
    },
    ...partial,
  ];
}

export const groupTranslators = [
  translator(group, groupParts),

  // The workloads to which a project's rules apply.
  translator(space, ({ key: id, name, form }, estate) => {
    if (!isProject(id)) return [];
    return form.vms_listed
      ? { part: 'group', id, name, workloads: keysOf(estate.find(vmsByProject, id)) }
      : { part: 'group', id, name, workloads: keysOf(estate.all(virtualMachine)), bound: 'at-most' };
  }),

  translator(virtualMachine, ({ key: id, name, form }): Part[] => {
    const workload: Part = { part: 'workload', id, name, addresses: form.interfaces.flatMap((each) => each.addresses) };
    if (!SYSTEM_VMS.includes(form.type)) return [workload];
    return [workload, { part: 'exclusion', id, name, firewall: DISTRIBUTED_FIREWALL, workloads: [id], builtIn: true }];
  }),

  // A member that the manager does not show is one of its own, and holds only its appliances.
  translator(exclusion, ({ key: id, name }, estate) => {
    if (!estate.get(group, id)) return [];
    const builtIn = isSystemGroup(id, estate);
    return { part: 'exclusion', id, name, firewall: DISTRIBUTED_FIREWALL, groups: [id], builtIn };
  }),
];
