import { toSet } from '../estate/codecs.ts';
import type { Estate } from '../estate/estate.ts';
import type { Form, Value } from '../estate/form.ts';
import type { Claim } from './types.ts';

/** Tests a tag's scope against those whose tags another system sets. Letter case does not count. */
export function foreignScopeTest(scopes: readonly string[] = []): (scope: string) => boolean {
  const foreign = new Set(scopes.map((scope) => scope.toLowerCase()));
  return (scope) => foreign.has(scope.toLowerCase());
}

/**
 * The same claim, expecting the tags of foreign scopes to be just as they are. So they are no drift, and undoing
 * another drift leaves them on, where they go on counting in every verdict.
 */
export function toleratingTags(claim: Claim, estate: Estate, isForeign: (scope: string) => boolean): Claim {
  const live = estate.get(claim.type, claim.key)?.form;
  const form: Partial<Record<keyof Form, Value>> = { ...claim.form };
  for (const name in live && claim.form) {
    const scopeOf = claim.type.fields[name]?.tagScope;
    const [wanted, found] = [form[name], live?.[name]];
    if (!scopeOf || !Array.isArray(wanted) || !Array.isArray(found)) continue;
    const isTheirs = (tag: Value): boolean => isForeign(scopeOf(tag, estate));
    form[name] = toSet([...wanted.filter((tag) => !isTheirs(tag)), ...found.filter(isTheirs)]);
  }
  const children = claim.children?.map((list) => ({
    ...list,
    claims: list.claims.map((child) => toleratingTags(child, estate, isForeign)),
  }));
  return { ...claim, form, children };
}
