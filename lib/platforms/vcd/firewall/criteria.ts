import { unique } from '../../../collections.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { canonical } from '../../../json.ts';
import { urnIn } from '../ids.ts';
import { adapter } from '../types/adapter.ts';
import type { GroupForm } from '../types/firewall-group.ts';
import { network } from '../types/network.ts';
import { vm } from '../types/vm.ts';

type Vm = LiveObject<FormOf<typeof vm>>;
type CriterionRule = GroupForm['criteria'][number]['rule'][number];

const TESTS = new Map<string, (text: string, value: string) => boolean>([
  ['EQUALS', (text, value) => text === value],
  ['CONTAINS', (text, value) => text.includes(value)],
  ['STARTS_WITH', (text, value) => text.startsWith(value)],
  ['ENDS_WITH', (text, value) => text.endsWith(value)],
]);

const ANY_EDIT = '';

const byTag = indexOn(vm, ({ form }) => form.security_tags);

/** The VMs whose name or tags an undo or a plan has changed, under each tag that came or went. */
const byEdit = indexOn(vm, ({ name, form }) => {
  const { security_tags: now, tags_as_read: read } = form;
  const tags = [...now.filter((tag) => !read.includes(tag)), ...read.filter((tag) => !now.includes(tag))];
  return tags.length > 0 || form.name !== name || !form.status ? [ANY_EDIT, ...tags] : [];
});

function exactTagOf({ type, operator, value }: CriterionRule): string | undefined {
  return type === 'VM_TAG' && operator === 'EQUALS' ? value : undefined;
}

/** `undefined` where what was read cannot tell, as for a rule on the guest's operating system. */
function meets({ type, operator, value }: CriterionRule, { form }: Vm): boolean | undefined {
  const test = TESTS.get(operator);
  if (test && type === 'VM_NAME') return test(form.name.toLowerCase(), value);
  return test && type === 'VM_TAG' && form.tags_known ? form.security_tags.some((tag) => test(tag, value)) : undefined;
}

function isMember({ criteria }: GroupForm, machine: Vm): boolean | undefined {
  const answers = criteria
    .map(({ rule }) => rule.map((one) => meets(one, machine)))
    .filter((all) => all.length > 0 && !all.includes(false));
  if (answers.some((all) => !all.includes(undefined))) return true;
  return answers.length > 0 ? undefined : false;
}

const withUnknownTags = indexOn(vm, ({ form }) => (form.tags_known ? [] : ['']));

function candidatesFor({ criteria }: GroupForm, estate: Estate): readonly Vm[] {
  const tags = criteria.map(({ rule }) => rule.map(exactTagOf).find((tag) => tag !== undefined));
  if (!tags.every((tag) => tag !== undefined)) return estate.all(vm);
  return [...tags.flatMap((tag) => estate.find(byTag, tag)), ...estate.find(withUnknownTags, '')];
}

const networksByName = indexOn(network, ({ name }) => [name]);

/** A dynamic group holds only VMs on the networks of its VDC group. */
function mayBeIn(vdcGroup: string, machine: Vm, estate: Estate): boolean {
  return estate.children(adapter, machine).some(({ form }) => {
    const namesakes = estate.find(networksByName, form.name);
    return !vdcGroup || namesakes.length === 0 || namesakes.some((one) => one.form.owner_id === vdcGroup);
  });
}

/** Cloud Director's own count stands, except where an undo or a plan has changed the criteria or a VM. */
export function dynamicMembers(group: GroupForm, estate: Estate): { keys: string[]; areAllSure: boolean } {
  const isAsCounted = canonical(group.criteria) === canonical(group.counted_by);
  const members = new Map<string, boolean | undefined>(
    isAsCounted ? group.vm_ids.map((id) => [urnIn('vm', id) ?? id, true]) : [],
  );
  const edits = unique(group.criteria.flatMap(({ rule }) => rule.map((one) => exactTagOf(one) ?? ANY_EDIT)));
  const toJudge = isAsCounted ? edits.flatMap((edit) => estate.find(byEdit, edit)) : candidatesFor(group, estate);
  for (const machine of toJudge) {
    const answer = isMember(group, machine);
    members.set(machine.key, answer !== false && mayBeIn(group.owner_id, machine, estate) && answer);
  }
  const keys = [...members].flatMap(([key, answer]) => (answer === false ? [] : key)).sort();
  return { keys, areAllSure: keys.every((key) => members.get(key)) };
}
