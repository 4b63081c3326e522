import type { FormOf } from '../../../estate/object-type.ts';
import type { securityGroup } from '../types/security-group.ts';

export type GroupForm = FormOf<typeof securityGroup>;
export type Criterion = GroupForm['dynamic_membership'][number]['rules'][number];

export interface Tag {
  key: string;
  name: string;
}

export interface Candidate {
  key: string;
  /** Unknown for a VM that only state names. */
  name?: string;
  tags: readonly Tag[];
}

/** `undefined` is "cannot be known from what was read", such as a guest's operating system. */
export type Answer = boolean | undefined;

const TEXT_TESTS = new Map<string, (text: string, value: string) => boolean>([
  ['=', (text, value) => text === value],
  ['!=', (text, value) => text !== value],
  ['contains', (text, value) => text.includes(value)],
  ['starts_with', (text, value) => text.startsWith(value)],
  ['ends_with', (text, value) => text.endsWith(value)],
]);

export function definitionOf({ dynamic_membership, members, excluded_members }: GroupForm): string {
  return JSON.stringify([dynamic_membership, members, excluded_members]);
}

export function isOnTags({ key, criteria, value }: Criterion): boolean {
  if (key === 'ENTITY') return value.startsWith('securitytag-');
  return key === 'VM.SECURITY_TAG' && criteria !== '!=' && TEXT_TESTS.has(criteria);
}

export function selectsTag(criterion: Criterion, { key, name }: Tag): boolean {
  return (
    isOnTags(criterion) && (criterion.key === 'ENTITY' ? criterion.value === key : testText(criterion, name) === true)
  );
}

function testText({ criteria, value }: Criterion, text: string): Answer {
  return TEXT_TESTS.get(criteria)?.(text.toLowerCase(), value.toLowerCase());
}

function meets(criterion: Criterion, vm: Candidate): Answer {
  if (isOnTags(criterion)) return vm.tags.some((tag) => selectsTag(criterion, tag));
  return criterion.key === 'VM.NAME' && vm.name !== undefined ? testText(criterion, vm.name) : undefined;
}

function join(operator: string, answers: readonly Answer[]): Answer {
  const deciding = operator === 'OR';
  if (!deciding && operator !== 'AND') return undefined;
  if (answers.includes(deciding)) return deciding;
  return answers.includes(undefined) ? undefined : !deciding;
}

function isListed(ids: readonly string[], vm: Candidate): Answer {
  const isMatch = (id: string): Answer =>
    /^(?:vm|securitytag|ipset)-/.test(id) ? id === vm.key || vm.tags.some(({ key }) => key === id) : undefined;
  return join('OR', ids.map(isMatch));
}

/** Static members, plus dynamic ones, less the excluded. */
export function isMember(group: GroupForm, vm: Candidate): Answer {
  const dynamic = group.dynamic_membership.reduce<Answer>((soFar, { set_operator, rules_operator, rules }, index) => {
    const answer = join(
      rules_operator,
      rules.map((rule) => meets(rule, vm)),
    );
    return index === 0 ? answer : join(set_operator, [soFar, answer]);
  }, false);
  const excluded = isListed(group.excluded_members, vm);
  return join('AND', [
    join('OR', [dynamic, isListed(group.members, vm)]),
    excluded === undefined ? undefined : !excluded,
  ]);
}
