import { unique } from '../../../collections.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Group } from '../../../firewall/model.ts';
import { distributedFirewall, FIREWALL_KEY, virtualMachine } from '../types/inventory.ts';
import { groupMembers } from '../types/security-group.ts';
import { securityTag } from '../types/security-tag.ts';
import { tagAttachment } from '../types/tag-attachment.ts';
import {
  type Answer,
  type Candidate,
  definitionOf,
  type GroupForm,
  isMember,
  isOnTags,
  selectsTag,
} from './criteria.ts';

const tagsByName = indexOn(securityTag, ({ form }) => [form.name.toLowerCase()]);
const attachmentsByTag = indexOn(tagAttachment, ({ form }) => form.tagid);

/** A group that may hold any VM, listed or not. */
export function anyVm({ key, name }: LiveObject, estate: Estate): Group {
  const workloads = estate.all(virtualMachine).map((vm) => vm.key);
  const addresses = estate.get(distributedFirewall, FIREWALL_KEY)?.form.internal;
  return { part: 'group', id: key, name, workloads, addresses, bound: 'at-most' };
}

/** Such a group holds whichever VMs its users have logged in to at the moment. */
function followsUsers({ members, dynamic_membership }: GroupForm): boolean {
  const named = dynamic_membership.flatMap(({ rules }) => rules.map(({ value }) => value));
  return [...members, ...named].some((id) => id.startsWith('directory_group-'));
}

/** The manager's own list of members stands, except where an undo has changed the group or a VM's tags. */
export function translateGroup(live: LiveObject<GroupForm>, estate: Estate): Group {
  const { key, name, form: whole } = live;
  const reported = estate.get(groupMembers, key)?.form;
  if (followsUsers(whole)) {
    const possible = anyVm(live, estate);
    return { ...possible, addresses: [...(possible.addresses ?? []), ...(reported?.addresses ?? [])] };
  }
  const isAsRead = reported?.definition === definitionOf(whole);
  // A nested group answers for its own VMs, so that a change to it shows in the groups that hold it.
  const nested =
    whole.excluded_members.length > 0 ? [] : whole.members.flatMap((id) => estate.get(groupMembers, id) ?? []);
  const groups = nested.map((each) => each.key);
  const isNested = new Set(groups);
  const form = { ...whole, members: whole.members.filter((id) => !isNested.has(id)) };
  const inherited = new Set(nested.flatMap((each) => each.form.vms));
  const counted = new Set(
    reported?.vms.filter((id) => !inherited.has(id) || isMember(form, versionsOf(id, estate).asRead)),
  );
  const criteria = form.dynamic_membership.flatMap(({ rules }) => rules);
  const isOpenEnded = !criteria.every(isOnTags) || form.members.some((id) => !/^(?:vm|securitytag|ipset)-/.test(id));
  const candidates =
    isOpenEnded && !isAsRead
      ? estate.all(virtualMachine).map((vm) => vm.key)
      : unique([...counted, ...taggedVms(form, estate), ...form.members.filter((id) => id.startsWith('vm-'))]);

  const answers = new Map<string, Answer>();
  for (const id of candidates) {
    const { asRead, now } = versionsOf(id, estate);
    const answer = isMember(form, now);
    answers.set(id, isAsRead && (asRead === now || answer === isMember(form, asRead)) ? counted.has(id) : answer);
  }
  const workloads = candidates.filter((id) => answers.get(id) ?? counted.has(id)).sort();
  const dynamic = criteria.length > 0 || form.members.some((id) => id.startsWith('securitytag-'));
  const group = {
    part: 'group',
    id: key,
    name,
    workloads,
    ...(groups.length > 0 && { groups }),
    ...(dynamic && { dynamic }),
  } as const;
  const isDoubtful = workloads.some((id) => answers.get(id) === undefined);
  if (isAsRead) return { ...group, addresses: reported.addresses, bound: isDoubtful ? 'at-most' : undefined };

  // Criteria on anything but tags may also match VMs that no list names. That matters only if no known VM tells the two apart.
  const hasLostNone = [...counted].every((id) => answers.get(id));
  const bound = isDoubtful ? 'at-most' : (isOpenEnded && hasLostNone) || !reported ? 'at-least' : undefined;
  return { ...group, groups: [...groups, ...form.members.filter((id) => id.startsWith('ipset-'))], bound };
}

function taggedVms(form: GroupForm, estate: Estate): string[] {
  const selected = form.dynamic_membership
    .flatMap(({ rules }) => rules.filter(isOnTags))
    .flatMap((criterion) =>
      criterion.criteria === '='
        ? estate.find(tagsByName, criterion.value.toLowerCase())
        : estate.all(securityTag).filter((tag) => selectsTag(criterion, { key: tag.key, name: tag.form.name })),
    );
  const ids = [...selected.map((tag) => tag.key), ...form.members];
  return ids.flatMap((id) => estate.find(attachmentsByTag, id).map((attachment) => attachment.key));
}

/** A VM as the manager saw it, and as the estate has it now. They are one object unless an undo has changed its tags. */
function versionsOf(key: string, estate: Estate): { asRead: Candidate; now: Candidate } {
  const vm = estate.get(virtualMachine, key);
  const name = vm?.name === key ? undefined : vm?.name;
  const read = (vm?.form.tags ?? []).flatMap((id) => estate.get(securityTag, id) ?? []);
  const attached = (estate.get(tagAttachment, key)?.form.tagid ?? []).flatMap(
    (id) => estate.get(securityTag, id) ?? [],
  );
  // A tag's `name` is as it was read, and its form's is as state would have it.
  const asRead = { key, name, tags: read.map((tag) => ({ key: tag.key, name: tag.name })) };
  const current = [...attached, ...read.filter(({ builtIn }) => builtIn)];
  const isSame =
    current.length === read.length && current.every((tag) => read.includes(tag) && tag.name === tag.form.name);
  return {
    asRead,
    now: isSame ? asRead : { key, name, tags: current.map((tag) => ({ key: tag.key, name: tag.form.name })) },
  };
}
