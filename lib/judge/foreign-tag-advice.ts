import { groupBy } from '../collections.ts';
import type { Drift } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import { type LiveObject, refId, type Value } from '../estate/form.ts';
import type { Problem } from '../findings/schema.ts';
import { asList, canonical } from '../json.ts';
import { listSome } from '../text.ts';
import type { JudgeContext } from './context.ts';
import type { DriftDraft } from './drift-findings.ts';
import type { Judged } from './finding.ts';

/** Fewer objects than this may well have been tagged by hand. */
const FEWEST_OBJECTS = 5;

/** Suggests `managedElsewhere.tagScopes` when many objects carry tags of one scope that no state gave them. */
export function foreignTagAdvice(
  shown: readonly Judged[],
  drafts: readonly DriftDraft[],
  { target, estate }: JudgeContext,
): Problem[] {
  const open = new Set(shown.flatMap(({ finding }) => (finding.waived ? [] : finding.id)));
  const tagged = drafts
    .filter(({ id }) => open.has(id))
    .flatMap(({ drift, standsFor }) => {
      const objects: readonly LiveObject[] = standsFor ?? (drift.live && drift.expected ? [drift.live] : []);
      return strayScopes(drift, estate).flatMap((scope) => objects.map((object) => ({ scope, object: refId(object) })));
    });
  const scopes = [...groupBy(tagged, ({ scope }) => scope)]
    .filter(([scope, all]) => scope && new Set(all.map(({ object }) => object)).size >= FEWEST_OBJECTS)
    .map(([scope]) => scope)
    .sort();
  if (scopes.length === 0) return [];
  const setting = `managedElsewhere: { tagScopes: [${scopes.map(yamlWord).join(', ')}] }`;
  const message = `Many objects carry tags of ${listSome(scopes, 5)} that no state gave them. If another system sets those, add "${setting}" to this target. They will still count in every verdict.`;
  return [{ target, message }];
}

function strayScopes({ type, live, expected }: Drift, estate: Estate): string[] {
  return Object.entries(type.fields).flatMap(([name, { tagScope }]) => {
    if (!tagScope) return [];
    const given = new Set(asList(expected?.form[name]).map(canonical));
    return asList(live?.form[name]).flatMap((tag) => (given.has(canonical(tag)) ? [] : tagScope(tag as Value, estate)));
  });
}

function yamlWord(text: string): string {
  return /^(?!(?:true|false|null)$)[a-z][\w/-]*$/i.test(text) ? text : `'${text.replaceAll("'", "''")}'`;
}
