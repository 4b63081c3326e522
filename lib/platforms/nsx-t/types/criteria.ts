import { addressSet, asList, type Codec, codecOf, lowerCase, setOf, textSet, toSet } from '../../../estate/codecs.ts';
import { type Attributes, pick } from '../../../estate/object-type.ts';
import { isRecord, recordsIn, stringsIn } from '../../../json.ts';

export type Condition = {
  member_type: string;
  key: string;
  operator: string;
  value: string;
  /** Only when it is not `EQUALS`. */
  scope_operator?: string;
  exclude?: string[];
};

/** A group holds whatever is listed, and whatever meets every condition of any one clause. */
export type Criteria = {
  condition: Condition[][];
  ip_addresses: string[];
  mac_addresses: string[];
  member_paths: string[];
  external_ids: string[];
};

/** Far above what NSX accepts. It keeps nested ORs from multiplying without end. */
const MOST_CLAUSES = 1000;

type ListName = Exclude<keyof Criteria, 'condition'>;

const LISTS: Record<string, { name: ListName; api: string; block: string; as: Codec<string[]> }> = {
  IPAddressExpression: { name: 'ip_addresses', api: 'ip_addresses', block: 'ipaddress_expression', as: addressSet },
  MACAddressExpression: {
    name: 'mac_addresses',
    api: 'mac_addresses',
    block: 'macaddress_expression',
    as: setOf(lowerCase),
  },
  PathExpression: { name: 'member_paths', api: 'paths', block: 'path_expression', as: textSet },
  ExternalIDExpression: { name: 'external_ids', api: 'external_ids', block: 'external_id_expression', as: textSet },
};

/** A group's `criteria` and `conjunction` in state, spelled as the API's `expression`. */
export function expressionInState({ criteria, conjunction }: Attributes): Attributes[] | undefined {
  if (criteria === undefined) return undefined;
  return recordsIn(criteria).flatMap((criterion, index) => [
    { resource_type: 'ConjunctionOperator', conjunction_operator: pick(conjunction, `${index - 1}.operator`) },
    ...recordsIn(criterion.condition).map((condition) => ({ resource_type: 'Condition', ...condition })),
    ...Object.entries(LISTS).flatMap(([resource_type, { name, api, block }]) =>
      recordsIn(criterion[block]).map((list) => ({ resource_type, member_type: list.member_type, [api]: list[name] })),
    ),
  ]);
}

/** Reads the API's `expression`. AND binds tighter than OR, and order has no meaning under either. */
export const criteria: Codec<Criteria> = codecOf('a list of expressions', (input) => {
  try {
    return criteriaOf(clausesOf(input));
  } catch {
    return undefined;
  }
});

function clausesOf(expression: unknown): Attributes[][] {
  const closed: Attributes[][] = [];
  let open: Attributes[][] = [[]];
  for (const item of asList(expression)) {
    if (!isRecord(item) || typeof item.resource_type !== 'string') throw new TypeError();
    if (item.marked_for_delete === true) continue;
    if (item.resource_type !== 'ConjunctionOperator') {
      const choices = item.resource_type === 'NestedExpression' ? clausesOf(item.expressions) : [[item]];
      open = open.flatMap((clause) => choices.map((choice) => [...clause, ...choice]));
    } else if (item.conjunction_operator !== 'AND') {
      closed.push(...open);
      open = [[]];
    }
    if (open.length > MOST_CLAUSES) throw new RangeError();
  }
  return [...closed, ...open].filter((clause) => clause.length > 0);
}

function criteriaOf(clauses: readonly Attributes[][]): Criteria {
  const result: Criteria = { condition: [], ip_addresses: [], mac_addresses: [], member_paths: [], external_ids: [] };
  for (const clause of clauses) {
    const [first = {}] = clause;
    const list = clause.length === 1 && isOfVms(first) ? LISTS[String(first.resource_type)] : undefined;
    if (list) result[list.name] = toSet([...result[list.name], ...list.as.parse(first[list.api])]);
    else result.condition.push(toSet(clause.map(conditionOf)));
  }
  result.condition = toSet(result.condition);
  return result;
}

function isOfVms({ resource_type, member_type }: Attributes): boolean {
  return resource_type !== 'ExternalIDExpression' || !member_type || member_type === 'VirtualMachine';
}

function conditionOf(item: Attributes): Condition {
  const { resource_type: kind, member_type, key, operator, value, scope_operator, exclude } = item;
  if (kind !== 'Condition') return asCondition(item);
  const condition: Condition = {
    member_type: String(member_type ?? ''),
    key: String(key ?? ''),
    operator: String(operator || 'EQUALS'),
    value: String(value ?? ''),
  };
  if (scope_operator && scope_operator !== 'EQUALS') condition.scope_operator = String(scope_operator);
  const excluded = exclude
    ? stringsIn([pick(exclude, 'ip_address_expression.ip_addresses'), pick(exclude, 'path_expression.paths')])
    : [];
  if (excluded.length > 0) condition.exclude = addressSet.parse(excluded);
  return condition;
}

/** A list that is ANDed with something, or an expression of a kind that driftwall does not know. */
function asCondition(item: Attributes): Condition {
  const list = LISTS[String(item.resource_type)];
  return {
    member_type: String(item.member_type ?? ''),
    key: list?.name ?? String(item.resource_type),
    operator: 'IN',
    value: list ? list.as.parse(item[list.api]).join(',') : '',
  };
}
