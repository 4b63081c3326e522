import type { Difference, SearchedEffect } from '../../../difference/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { listSome } from '../../../text.ts';
import { namespaceOf, pluginPoliciesOver } from '../lookups.ts';
import { hasChanged } from '../types/metadata.ts';

/** Names the policies of network plug-ins that have a say in these namespaces, if there are any. */
export function caveatFor(estate: Estate, namespaces: readonly string[]): string | undefined {
  const names = pluginPoliciesOver(estate, namespaces).map(({ key }) => key);
  return names.length > 0 ? `${listSome(names)} could decide otherwise, and driftwall does not model that.` : undefined;
}

/** Its rules are not understood, so any edit by hand may open traffic. Only a new policy that allows nothing cannot. */
export function effectOfPluginPolicy(difference: Difference): SearchedEffect | undefined {
  const { before, after } = difference;
  const policy = (after ?? before) as LiveObject;
  const mayOpen = before ? !after || hasChanged(difference, 'rules') : policy.form.allows;
  if (!mayOpen || policy.form.automated || policy.form.unlisted) return undefined;
  const pods = { name: `a pod in ${namespaceOf(policy) || 'any namespace'}` };
  const rule = { rule: policy.key, ruleName: policy.name };
  return {
    flows: [{ effect: 'opened', from: { name: 'any peer' }, to: pods, service: 'any', ...rule, certain: false }],
    opensFromOutside: false,
    undecided: false,
    phrase: 'may open traffic',
    caveat: `driftwall does not model ${policy.key}, so review its rules by hand.`,
  };
}
