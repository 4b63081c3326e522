import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { textSet, toSet } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { stringsIn } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import { type Tag, tags } from './common.ts';
import { type Vm, virtualMachine } from './virtual-machine.ts';

/**
 * The tags through which VMs that no state tags have joined one managed group. Nothing can claim such an object, and
 * undoing it takes just those tags away. Its key is the group's.
 */
export const strayTags = defineAssessedType({
  name: 'stray-tags',
  fields: {
    tag: { ...tags, derived: true },
    groups: { as: textSet, refersTo: ['group'], derived: true },
    // With a history, VMs come and go without lapsing a baseline: one that is tagged by hand shows as an edit.
    vms: { as: textSet, derived: true, addedLater: true },
  },
  assess,
});

function assess({ live }: Drift, { estate }: AssessmentContext): Assessment | undefined {
  if (!live) return undefined;
  const carried = (live.form.tag as Tag[]).map(({ scope, tag }) => `${scope}|${tag}`);
  const vms = stringsIn(live.form.vms).flatMap((key) => estate.get(virtualMachine, key) ?? []);
  const names = vms.map(({ name }) => name).sort();
  const wording =
    vms.length === 1
      ? {
          title: `VM ${names[0]} has joined ${live.name} through a tag that no state gave it`,
          detail: `It carries ${listSome(carried, 10)}.`,
        }
      : {
          title: `${vms.length} VMs have joined ${live.name} through tags that no state gave them`,
          detail: `${listSome(names, 10)} carry ${listSome(carried, 10)}.`,
        };
  return {
    ...wording,
    check: 'stray-tag',
    severity: 'low',
    standsFor: vms,
    formerly: () => vms.map(strayTagsOf),
    fix: "If a VM does not belong there, take the tag off in NSX. If another system sets these tags, name their scope under the target's managedElsewhere.tagScopes. Otherwise, put the VM's tags under Terraform:",
  };
}

/** Version 0.1 had one such object for each VM, under the VM's key. */
function strayTagsOf({ key, name, form }: Vm): LiveObject {
  const tag = toSet(form.stray_tag.map(({ scope, tag }) => ({ scope, tag })));
  const groups = toSet(form.stray_tag.map(({ group }) => group));
  return { type: 'stray-tags', key, id: key, name, form: { tag, groups, vms: [] } };
}
