import { isDeepStrictEqual } from 'node:util';
import type { Edit, Estate } from '../../estate/estate.ts';
import type { Form, LiveObject } from '../../estate/form.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { deleted } from './types/deleted.ts';
import { type GroupForm, group } from './types/group.ts';
import { correctedMembers, reportedMembers } from './types/members.ts';
import { service } from './types/service.ts';

/** A group's conditions can select these by their tags. */
const TAGGED = ['virtual-machine', 'segment', 'segment-port', 'vpc-subnet', 'group'];

/** What the manager said of a group was about the old criteria and the old tags, so a plan that alters either voids it. */
export function follows(before: LiveObject | undefined, after: LiveObject | undefined, estate: Estate): Edit[] {
  const object = (after ?? before) as LiveObject;
  const hasChanged = (field: string): boolean =>
    !isDeepStrictEqual(before?.form[field] ?? [], after?.form[field] ?? []);
  const edits: Edit[] = [];
  if (object.type === group.name && hasChanged('criteria')) {
    edits.push({ ref: { type: reportedMembers.name, key: object.key } });
    const hasConditions = after && (after.form as GroupForm).criteria.condition.length > 0;
    if (hasConditions && estate.all(correctedMembers).length > 0) edits.push(unconfirmed(object));
  }
  if (TAGGED.includes(object.type) && hasChanged('tag')) {
    const isOnTags = ({ form }: LiveObject): boolean => `${form.terms}`.includes('"key":"Tag"');
    edits.push(...estate.all(reportedMembers).flatMap((ref) => (isOnTags(ref) ? { ref } : [])));
    edits.push(...estate.all(correctedMembers).filter(isOnTags).map(unconfirmed));
  }
  // A rule that still names a deleted group or service matches nothing by it.
  if (!after && [group.name, service.name].includes(object.type))
    edits.push(put(deleted, object, { type: object.type }));
  return edits;
}

/** This manager has proved driftwall's own working-out wrong, so new members cannot be worked out for certain. */
function unconfirmed(about: LiveObject): Edit {
  return put(correctedMembers, about, { ...correctedMembers.blank, is_unconfirmed: true });
}

function put(type: ObjectType, { key, name }: LiveObject, form: Form): Edit {
  const object = { type: type.name, key, id: key, name, form };
  return { ref: object, object };
}
