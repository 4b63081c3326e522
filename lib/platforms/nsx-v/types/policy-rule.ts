import { claimById, requiredText } from '../../../contract/claims.ts';
import { changesBetween } from '../../../difference/changes.ts';
import type { Assessment, ClaimContext, Drift, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, lowerCase, text, textSet } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick } from '../../../json.ts';
import { instancesWith } from '../../../state/lookup.ts';
import { label } from './provider.ts';
import { securityPolicy } from './security-policy.ts';

export const ANY = 'any';

/** An empty list means "any", unless it is empty because what it named was force-deleted. */
function operands(lostFlag: string, ...paths: string[]): (raw: Attributes) => unknown {
  return (raw) => {
    const ids = paths.flatMap((path) => asList(pick(raw, path)));
    return ids.length > 0 || flag.parse(raw[lostFlag]) ? ids : [ANY];
  };
}

/** The provider tests only the first item for "any". */
function stateOperands(name: string): (attributes: Attributes) => unknown {
  return (attributes) => ((asList(attributes[name])[0] ?? ANY) === ANY ? [ANY] : attributes[name]);
}

export const policyRule = defineAssessedType({
  name: 'policy-rule',
  noun: 'rule',
  fields: {
    name: label,
    action: { as: lowerCase },
    direction: { as: lowerCase },
    securitygroupids: {
      as: textSet,
      api: operands('invalidSecondaryContainers', 'secondarySecurityGroup.*.objectId'),
      state: stateOperands('securitygroupids'),
      refersTo: ['security-group'],
    },
    serviceids: {
      as: textSet,
      api: operands(
        'invalidApplications',
        'applications.application.*.objectId',
        'applications.applicationGroup.*.objectId',
      ),
      state: stateOperands('serviceids'),
      refersTo: ['service', 'service-group'],
    },
    enabled: { as: flag, api: 'isEnabled', default: true, compare: 'always' },
    peers_negated: { as: flag, api: 'outsideSecondaryContainer', compare: 'always' },
    logged: { as: flag, compare: 'never' },
    description: { as: text, compare: 'never' },
  },
  assess,
});

function assess({ kind, live, expected, changes, cause }: Drift): Assessment | undefined {
  const losesSources = expected?.form.direction === 'inbound' && !asList(expected.form.securitygroupids).includes(ANY);
  if (!losesSources || cause) return kind === 'changed' && !cause ? { replace: true } : undefined;
  const hasLostThem = changes.some(({ field, actual }) => field === 'securitygroupids' && asList(actual).includes(ANY));
  return {
    title: hasLostThem ? `Rule ${live?.name} has lost its sources, and matches traffic from anywhere` : undefined,
    fix: "The provider drops securitygroupids from inbound rules, so applying again will not cure this. Write it as an outbound rule in the source group's policy instead.",
  };
}

/** State holds no id for a rule, and the manager reissues ids whenever a policy is saved. */
export function ruleKey(policyId: string, name: string): string {
  return `${policyId}/${name}`;
}

/** A rule's place in a policy that inherits it over `generations`. Inherited rules follow the policy's own. */
export function placeOf({ position = 0 }: LiveObject, generations: number): number {
  return generations * 2 ** 16 + position;
}

const byKey = indexOn(policyRule, ({ parent, name }) => [ruleKey(parent?.key ?? '', name)]);
const policiesByName = indexOn(securityPolicy, ({ name }) => [name]);

/** State's own record of the policy comes first, so that renaming a policy does not lose its rules. */
function policyIdOf(name: string, state: string, { estate, instancesOf }: ClaimContext): string {
  const managed = instancesWith(instancesOf('nsx_security_policy'), 'name', name);
  const policy = managed.find((instance) => instance.state === state) ?? managed[0];
  return policy ? requiredText(policy.attributes, 'id') : (estate.find(policiesByName, name)[0]?.key ?? name);
}

export const policyRuleResource: ResourceType = {
  names: ['nsx_security_policy_rule'],
  object: policyRule,
  claim(instance, context) {
    const policyId = policyIdOf(requiredText(instance.attributes, 'securitypolicyname'), instance.state, context);
    const claim = claimById(
      policyRule,
      instance.attributes,
      ruleKey(policyId, requiredText(instance.attributes, 'name')),
    );
    // A policy may hold several rules of one name.
    const twin = context.estate
      .find(byKey, claim.key)
      .find(({ form }) => changesBetween(claim.form, form, '').length === 0);
    return { ...claim, key: twin?.key ?? claim.key, parent: { type: securityPolicy.name, key: policyId } };
  },
};
