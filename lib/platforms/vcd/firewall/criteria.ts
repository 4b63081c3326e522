import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { canonical } from '../../../json.ts';
import { urnIn } from '../ids.ts';
import { adapter } from '../types/adapter.ts';
import type { GroupForm } from '../types/firewall-group.ts';
import { networksByName } from '../types/network.ts';
import { securityTag } from '../types/security-tag.ts';
import { vm } from '../types/vm.ts';

type Vm = LiveObject<FormOf<typeof vm>>;
type CriterionRule = GroupForm['criteria'][number]['rule'][number];

const TESTS = new Map<string, (text: string, value: string) => boolean>([
  ['EQUALS', (text, value) => text === value],
  ['CONTAINS', (text, value) => text.includes(value)],
  ['STARTS_WITH', (text, value) => text.startsWith(value)],
  ['ENDS_WITH', (text, value) => text.endsWith(value)],
]);

const byTag = indexOn(vm, ({ form }) => form.security_tags);

/** The VMs that an undo or a plan has renamed, retagged or made. */
const edited = indexOn(vm, ({ name, form }) =>
  form.name !== name || !form.status || `${form.security_tags}` !== `${form.tags_as_read}` ? [''] : [],
);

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

/** The VMs that may no longer answer a rule as they did when Cloud Director counted. */
function changedFor(rule: CriterionRule, estate: Estate): readonly Vm[] {
  const exact = exactTagOf(rule);
  if (exact !== undefined) return retagged(exact, estate);
  const tags = rule.type === 'VM_TAG' ? estate.all(securityTag) : [];
  const matching = tags.filter(({ key }) => TESTS.get(rule.operator)?.(key, rule.value));
  return [...estate.find(edited, ''), ...matching.flatMap(({ key }) => retagged(key, estate))];
}

function retagged(tag: string, estate: Estate): Vm[] {
  const asRead = new Set(estate.get(securityTag, tag)?.form.vm_ids);
  const gained = estate.find(byTag, tag).filter(({ key }) => !asRead.delete(key));
  return [...gained, ...[...asRead].flatMap((key) => estate.get(vm, key) ?? [])];
}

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
  const rules = group.criteria.flatMap(({ rule }) => rule);
  const toJudge = isAsCounted ? rules.flatMap((rule) => changedFor(rule, estate)) : candidatesFor(group, estate);
  for (const machine of toJudge) {
    const answer = isMember(group, machine);
    members.set(machine.key, answer !== false && mayBeIn(group.owner_id, machine, estate) && answer);
  }
  const keys = [...members].flatMap(([key, answer]) => (answer === false ? [] : key)).sort();
  return { keys, areAllSure: keys.every((key) => members.get(key)) };
}
