import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { textSet } from '../../../estate/codecs.ts';
import { codeParagraph, hclString } from '../../../findings/quote.ts';
import { listSome } from '../../../text.ts';
import { type Tag, tagSet } from './common.ts';
import { group } from './group.ts';

/**
 * The tags through which a VM that no state tags has joined managed groups. Nothing can claim such an object, and
 * undoing it takes just those tags away. Its key is the VM's.
 */
export const strayTags = defineAssessedType({
  name: 'stray-tags',
  fields: {
    tag: { as: tagSet },
    groups: { as: textSet, refersTo: ['group'] },
  },
  assess,
});

function assess({ live }: Drift, { estate }: AssessmentContext): Assessment | undefined {
  if (!live) return undefined;
  const tags = (live.form.tag as Tag[]).map(({ scope, tag }) => `${scope}|${tag}`);
  const groups = (live.form.groups as string[]).map((path) => estate.get(group, path)?.name ?? path);
  const label = `vm_${live.name.toLowerCase().replace(/\W+/g, '_')}`;
  return {
    check: 'stray-tag',
    severity: 'low',
    title: `VM ${live.name} has joined ${listSome(groups)} through a tag that no state gave it`,
    detail: `It carries ${listSome(tags, 10)}.`,
    fix: [
      'If the VM does not belong there, take the tag off in NSX. If it does, put its tags under Terraform:',
      codeParagraph('import {', `  to = nsxt_policy_vm_tags.${label}`, `  id = ${hclString(live.key)}`, '}'),
    ].join('\n\n'),
  };
}
