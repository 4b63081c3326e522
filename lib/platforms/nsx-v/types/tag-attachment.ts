import { requiredText } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { textSet } from '../../../estate/codecs.ts';
import { instancesWith } from '../../../state/lookup.ts';
import { unseenChange } from './provider.ts';
import { securityTag } from './security-tag.ts';

const RESOURCE = 'nsx_security_tag_attachment';

/** All the tags on one VM, the system's own aside. Its key is the VM's id. */
export const tagAttachment = defineAssessedType({
  name: 'tag-attachment',
  fields: { tagid: { as: textSet, refersTo: ['security-tag'] } },
  assess: (drift) =>
    drift.kind === 'unmanaged'
      ? {
          title: `VM ${drift.live?.name} carries a security tag that no state gave it`,
          fix: `Take the tag off the VM, or declare it with an ${RESOURCE}.`,
        }
      : { ...unseenChange(drift), title: `The security tags of VM ${drift.expected?.name} have changed` },
});

export const tagAttachmentResource: ResourceType = {
  names: [RESOURCE],
  object: tagAttachment,
  claim(instance, { estate, instancesOf }) {
    const moid = requiredText(instance.attributes, 'moid');
    const siblings = instancesWith(instancesOf(RESOURCE), 'moid', moid);
    const own = textSet.parse(instance.attributes.tagid).filter((id) => !estate.get(securityTag, id)?.builtIn);
    // Attachments that share a VM each answer for their own tags, and the first for any that none of them gave.
    const given = new Set(siblings.flatMap(({ attributes }) => textSet.parse(attributes.tagid)));
    const others = (estate.get(tagAttachment, moid)?.form.tagid ?? []).filter(
      (id) => given.has(id) || instance !== siblings[0],
    );
    return { type: tagAttachment, key: moid, name: moid, form: { tagid: textSet.parse([...own, ...others]) } };
  },
};
