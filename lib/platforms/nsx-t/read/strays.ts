import type { ReadContext } from '../../../contract/platform.ts';
import { foreignScopeTest } from '../../../drift/foreign-tags.ts';
import { toSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import { expectedForm } from '../../../estate/object-type.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { tagMeets } from '../firewall/conditions.ts';
import { membersOf } from '../firewall/membership.ts';
import type { Tag } from '../types/common.ts';
import type { Condition, Criteria } from '../types/criteria.ts';
import { group } from '../types/group.ts';
import { strayTags } from '../types/stray-tags.ts';
import { type Vm, virtualMachine } from '../types/virtual-machine.ts';

const GROUPS = ['nsxt_policy_group', 'nsxt_vpc_group'];
const TAGGERS = ['nsxt_policy_vm_tags', 'nsxt_vm_tags'];

/** Adds a `stray-tags` object for each managed group that VMs have joined through tags that no state gave them. */
export function addStrayTags(estate: Estate, { instances, snapshot, target }: ReadContext): void {
  const managed = instances.filter(({ mode }) => mode === 'managed');
  const tagged = new Set(managed.filter(({ type }) => TAGGERS.includes(type)).map(({ attributes }) => attributes.id));
  const strangers = new Set(estate.all(virtualMachine).filter(({ key, form }) => form.tag.length && !tagged.has(key)));
  if (strangers.size === 0) return;

  const groups = new Map(
    managed.filter(({ type }) => GROUPS.includes(type)).map((each) => [String(each.attributes.path), each]),
  );
  const isForeign = foreignScopeTest(target.managedElsewhere?.tagScopes);
  for (const [path, instance] of groups) {
    const through = (criteria?: Criteria): Map<Vm, Tag[]> =>
      joinedByTag(withNested(path, criteria, estate, groups), strangers, estate);
    const joined = through(estate.get(group, path)?.form.criteria);
    if (joined.size === 0) continue;
    // A VM that only changed criteria let in is that change's doing.
    const strays = [...through(criteriaInState(instance)).keys()].flatMap((vm) =>
      toSet(joined.get(vm) ?? []).flatMap((tag) => (isForeign(tag.scope) ? [] : { vm, tag })),
    );
    if (strays.length === 0) continue;
    for (const { vm, tag } of strays) vm.form.stray_tag = [...vm.form.stray_tag, { ...tag, group: path }];
    const raw = { tags: strays.map(({ tag }) => tag), groups: [path], vms: strays.map(({ vm }) => vm.key) };
    snapshot.add(strayTags, raw, { key: path, name: estate.get(group, path)?.name ?? path });
  }
}

function criteriaInState({ attributes }: ResourceInstance): Criteria | undefined {
  try {
    return expectedForm(group, attributes).criteria;
  } catch {
    // Comparing the resource reports what is wrong with it.
    return undefined;
  }
}

/** A group's criteria, and those of the unmanaged groups within it. A managed one answers for itself. */
function withNested(
  path: string,
  criteria: Criteria | undefined,
  estate: Estate,
  managed: ReadonlyMap<string, unknown>,
): Map<string, Criteria> {
  const reached = new Map(criteria ? [[path, criteria]] : []);
  for (const { member_paths } of reached.values()) {
    for (const member of member_paths) {
      const nested = managed.has(member) ? undefined : estate.get(group, member);
      if (nested) reached.set(member, nested.form.criteria);
    }
  }
  return reached;
}

function isOnVmTag({ member_type, key }: Condition): boolean {
  return member_type === 'VirtualMachine' && key === 'Tag';
}

/** The strangers that are members through their tags and in no other way, each with the tags that did it. */
function joinedByTag(groups: Map<string, Criteria>, strangers: ReadonlySet<Vm>, estate: Estate): Map<Vm, Tag[]> {
  const joined = new Map<Vm, Tag[]>();
  for (const [path, { condition }] of groups) {
    for (const clause of condition.filter((each) => each.some(isOnVmTag))) {
      const { vms } = membersOf({ ...group.blank.criteria, condition: [clause] }, path, estate);
      for (const vm of vms.filter((each) => strangers.has(each))) {
        const tags = vm.form.tag.filter((tag) => clause.some((each) => isOnVmTag(each) && tagMeets(tag, each)));
        joined.set(vm, [...(joined.get(vm) ?? []), ...tags]);
      }
    }
  }
  for (const [path, criteria] of joined.size > 0 ? groups : []) {
    const condition = criteria.condition.filter((each) => !each.some(isOnVmTag));
    for (const vm of membersOf({ ...criteria, condition }, path, estate).vms) joined.delete(vm);
  }
  return joined;
}
