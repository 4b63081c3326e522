import { refId } from '../estate/form.ts';
import type { Draft } from './finding.ts';

/**
 * Someone widens a group that an old hand-made rule names. The rule's finding then changes too, but its cause is the
 * edit of the group, and its author is whoever made that edit, not whoever last saved the rule.
 */
export function withCauses(drafts: readonly Draft[], edits: readonly Draft[]): readonly Draft[] {
  if (edits.length === 0) return drafts;
  const editOf = new Map(edits.map((edit) => [edit.subject && refId(edit.subject), edit]));
  const editOpening = new Map(edits.flatMap((edit) => (edit.flows ?? []).map(({ rule }) => [rule, edit])));
  return drafts.map((draft) => {
    const { subject, owner, kind, cause, flows = [] } = draft;
    if (cause || !subject || (owner && kind !== 'policy')) return draft;
    const throughRule = flows.flatMap(({ rule }) => (rule && rule === draft.about?.id && editOpening.get(rule)) || []);
    const edit = editOf.get(refId(subject)) ?? throughRule[0];
    return edit ? { ...draft, cause: edit.id, changedBy: edit.changedBy } : draft;
  });
}
