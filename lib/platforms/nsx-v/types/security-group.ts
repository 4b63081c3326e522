import { resourceById } from '../../../contract/claims.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { addressSet, block, listOf, lowerCase, setOf, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { label, unseenChange } from './provider.ts';

const criterion = block({ key: upperCase, criteria: lowerCase, value: text });

/** Sets are ordered, and the criteria within one are not. Between one criterion there is nothing to join. */
const criteriaSets = listOf(
  block({ set_operator: upperCase, rules_operator: upperCase, rules: setOf(criterion) }).transform((set) =>
    set.rules.length > 1 ? set : { ...set, rules_operator: 'OR' },
  ),
);

function liveSets(raw: Attributes): unknown {
  return recordsAt(raw, 'dynamicMemberDefinition.dynamicSet').map((set) => {
    const rules = recordsAt(set, 'dynamicCriteria');
    const operators = new Set(rules.map((rule) => textAt(rule, 'operator').toUpperCase()));
    return { set_operator: set.operator, rules_operator: [...operators].sort().join(' and '), rules };
  });
}

export const GROUP_TYPES = ['security-group', 'ip-set'];

export const securityGroup = defineAssessedType({
  name: 'security-group',
  fields: {
    name: label,
    scopeid: { as: text, api: 'scope.id' },
    dynamic_membership: { as: criteriaSets, api: liveSets, compare: 'always' },
    members: { as: textSet, api: 'member.*.objectId', compare: 'always', refersTo: GROUP_TYPES },
    excluded_members: { as: textSet, api: 'excludeMember.*.objectId', compare: 'always', refersTo: GROUP_TYPES },
  },
  assess: unseenChange,
});

export const securityGroupResource = resourceById('nsx_security_group', securityGroup);

/** Whom the manager counts in a group. Its key is the group's. */
export const groupMembers = defineObjectType({
  name: 'group-members',
  internal: true,
  inventory: true,
  fields: {
    vms: { as: textSet },
    /** Those of the group's addresses that belong to none of its VMs. */
    addresses: { as: addressSet },
    /** The group's definition when it was read, to tell when an undo has changed it. */
    definition: { as: text },
  },
});

export const ipSet = defineObjectType({
  name: 'ip-set',
  noun: 'IP set',
  inventory: true,
  fields: { name: label, addresses: { as: addressSet, api: 'value' } },
});
