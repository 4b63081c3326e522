import { isDeepStrictEqual } from 'node:util';
import { cached, groupBy } from '../../../collections.ts';
import { withoutFields } from '../../../contract/claims.ts';
import type { Claim, ClaimContext } from '../../../drift/types.ts';
import { expectedForm } from '../../../estate/object-type.ts';
import type { ResourceInstance } from '../../../state/types.ts';

const POLICY_RESOURCES = ['security', 'gateway'].flatMap((kind) =>
  ['', 'parent_', 'predefined_'].map((variety) => `nsxt_policy_${variety}${kind}_policy`),
);

const byPath = new WeakMap<ClaimContext, Map<unknown, ResourceInstance[]>>();

/**
 * A parent policy and a predefined policy may manage one object between them. What one leaves empty and the other
 * sets, such as the description, is the other's to answer for.
 */
export function besideCoOwners(claim: Claim, instance: ResourceInstance, context: ClaimContext): Claim {
  const owners = cached(byPath, context, () =>
    groupBy(POLICY_RESOURCES.flatMap(context.instancesOf), ({ attributes }) => attributes.path),
  );
  const isSet = ([name, value]: [string, unknown]): boolean => !isDeepStrictEqual(value, claim.type.blank[name]);
  const setByOthers = (owners.get(claim.key) ?? [])
    .filter(({ type }) => type !== instance.type)
    .flatMap(({ attributes }) => Object.entries(expectedForm(claim.type, attributes)).filter(isSet))
    .map(([name]) => name);
  return withoutFields(claim, ...setByOthers.filter((name) => !isSet([name, claim.form[name]])));
}
