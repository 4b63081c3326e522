import type { Planning } from '../../contract/planning.ts';
import { textSet } from '../../estate/codecs.ts';
import { textAt } from '../../json.ts';
import { definitionOf, type GroupForm } from './firewall/criteria.ts';
import { groupMembers, securityGroup } from './types/security-group.ts';
import { tagAttachment } from './types/tag-attachment.ts';

const ATTACHMENT = 'nsx_security_tag_attachment';

/** For each type that others name by its id, an attribute that can be altered without replacing it. */
const HARMLESS: Record<string, Record<string, unknown>> = {
  nsx_security_group: { dynamic_membership: [] },
  nsx_security_tag: { desc: '(planned)' },
  nsx_service: { description: '(planned)' },
};

export const planning: Planning = {
  pending: (type, after) => HARMLESS[type] && { ...after, ...HARMLESS[type] },
  applied: ({ type, before, after }) => after ?? (type === ATTACHMENT ? { ...before, tagid: [] } : undefined),
  // An attachment takes off only the tags that it gave.
  settle(object, { type, before, after }, estate) {
    if (type !== ATTACHMENT || object.unknown) return object;
    const given = textSet.parse(before?.tagid);
    const kept = estate.get(tagAttachment, textAt(after, 'moid'))?.form.tagid.filter((id) => !given.includes(id)) ?? [];
    return { ...object, form: { tagid: textSet.parse([...kept, ...textSet.parse(after?.tagid)]) } };
  },
  // The manager has counted nobody by the new definition, so the group's members are worked out from tags alone.
  follows(before, after) {
    if (after?.type !== securityGroup.name) return [];
    if (before && definitionOf(before.form as GroupForm) === definitionOf(after.form as GroupForm)) return [];
    const object = {
      type: groupMembers.name,
      key: after.key,
      id: after.key,
      name: after.name,
      form: groupMembers.blank,
    };
    return [{ ref: object, object }];
  },
  leeway: { securitygroupids: 'ids', serviceids: 'ids', securitygroups: 'ids', action: 'action' },
  mayDecideTraffic: ({ type }) => !/_(?:dhcp_relay|logical_switch)$/.test(type),
  alsoReads: ['moid', 'securitypolicyname'],
};
