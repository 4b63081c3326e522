import fc from 'fast-check';
import { isWithin } from '../../support/first-match.ts';
import { credentials } from './shop.ts';

// Random NSX estates as the API spells them, and a plain evaluator that shares nothing with the product.

const DOMAIN = '/infra/domains/default';
const CATEGORIES = ['Emergency', 'Infrastructure', 'Environment', 'Application', undefined];
const PORTS = [22, 80, 443];
const GROUPS = [0, 1, 2, 3].map((index) => `${DOMAIN}/groups/g${index}`);
const VMS = ['web-a', 'web-b', 'db-a', 'db-b'];
export const ADDRESSES = ['10.0.0.1', '10.0.0.2', '10.0.1.1', '10.0.1.2', '10.0.9.9', '203.0.113.7'];
export const SERVICES = [...PORTS.map((port) => `tcp/${port}`), 'udp/80'];

const RANGES = ['10.0.0.0/24', '10.0.0.2-10.0.1.1', '10.0.0.0/8', '203.0.113.7'];

const one = fc.constantFrom;
const rarely = fc.nat(5).map((n) => n === 5);
const anyOr = (items) => fc.oneof(fc.constant(['ANY']), fc.subarray(items, { minLength: 1, maxLength: 2 }));
const entry = fc.record({
  resource_type: one('L4PortSetServiceEntry'),
  l4_protocol: one('TCP', 'TCP', 'UDP'),
  destination_ports: one(['22'], ['80'], ['80-443'], ['22', '443'], []),
});
const condition = fc
  .oneof(
    fc.record({
      key: one('Tag'),
      operator: one('EQUALS', 'STARTSWITH'),
      value: one('env|prod', 'ENV|Pro', '|gold', 'tier|'),
    }),
    fc.record({
      key: one('Name'),
      operator: one('STARTSWITH', 'ENDSWITH', 'CONTAINS', 'NOTEQUALS'),
      value: one('WEB', '-a', 'db-a'),
    }),
  )
  .map((fields) => ({ resource_type: 'Condition', member_type: 'VirtualMachine', ...fields }));
const joined = (conjunction_operator) => (items) =>
  items.flatMap((item) => [{ resource_type: 'ConjunctionOperator', conjunction_operator }, item]).slice(1);
const criterion = fc.oneof(
  condition,
  fc.record({ resource_type: one('NestedExpression'), expressions: fc.tuple(condition, condition).map(joined('AND')) }),
);
const vmGroup = fc.array(criterion, { minLength: 1, maxLength: 2 }).map(joined('OR'));
const addresses = one(...RANGES).map((range) => [{ resource_type: 'IPAddressExpression', ip_addresses: [range] }]);
const nested = fc
  .subarray(GROUPS.slice(0, 3), { minLength: 1 })
  .map((paths) => [{ resource_type: 'PathExpression', paths }]);
const scope = fc.oneof(
  { weight: 2, arbitrary: one(['ANY']) },
  { weight: 1, arbitrary: fc.subarray(GROUPS.slice(0, 2), { minLength: 1 }) },
);
const ends = anyOr([...GROUPS, ...RANGES]);
const numbers = (count) => fc.uniqueArray(fc.nat(120), { minLength: count, maxLength: count });

const rule = fc.record({
  action: one('ALLOW', 'ALLOW', 'DROP', 'REJECT', 'JUMP_TO_APPLICATION'),
  direction: one('IN_OUT', 'IN_OUT', 'IN', 'OUT'),
  ip_protocol: one('IPV4_IPV6', 'IPV4_IPV6', 'IPV4', 'IPV6'),
  disabled: rarely,
  source_groups: ends,
  sources_excluded: rarely,
  destination_groups: ends,
  destinations_excluded: rarely,
  services: anyOr(['/infra/services/s0', '/infra/services/s1']),
  service_entries: fc.oneof(one([]), one([]), fc.tuple(entry)),
  scope,
});

const policy = fc.record({
  category: one(...CATEGORIES),
  scope,
  connectivity_preference: one('NONE', 'NONE', 'NONE', 'ALLOWLIST', 'DENYLIST'),
  target_type: rarely.map((isAntrea) => (isAntrea ? 'ANTREA' : undefined)),
  rules: fc.array(rule, { minLength: 1, maxLength: 3 }),
  numbers: numbers(3),
});

export const estates = fc.record({
  tags: fc.tuple(
    ...VMS.map(() =>
      fc.subarray([
        { scope: 'env', tag: 'Prod' },
        { scope: 'tier', tag: 'gold' },
        { scope: 'other', tag: 'prod' },
      ]),
    ),
  ),
  groups: fc.tuple(vmGroup, vmGroup, addresses, nested),
  services: fc.tuple(entry, entry),
  policies: fc.array(policy, { minLength: 4, maxLength: 7 }),
  numbers: numbers(7),
  excluded: rarely.map((isExcluded) => (isExcluded ? [GROUPS[0]] : [])),
  lastAction: one('ALLOW', 'DROP', 'REJECT'),
});

/** The estate as a manager holds it. NSX takes a jump only in Environment, and negates only what names something. */
export function managerOf({ tags, groups, services, policies, numbers, excluded, lastAction }) {
  const objects = new Map();
  const put = (resource_type, path, fields) =>
    objects.set(path, { resource_type, path, id: path.split('/').at(-1), ...fields });
  put('Domain', DOMAIN, {});
  put('DfwFirewallConfiguration', '/infra/settings/firewall/security', { enable_firewall: true });
  put('PolicyExcludeList', '/infra/settings/firewall/security/exclude-list', { members: excluded });
  for (const [index, expression] of groups.entries()) put('Group', GROUPS[index], { expression });
  for (const [index, each] of services.entries())
    put('Service', `/infra/services/s${index}`, { service_entries: [each] });
  const last = `${DOMAIN}/security-policies/default-layer3-section`;
  put('SecurityPolicy', last, { category: 'Application', is_default: true, scope: ['ANY'] });
  put('Rule', `${last}/rules/default-layer3-rule`, { action: lastAction, is_default: true });
  for (const [index, { rules, numbers: ruleNumbers, ...fields }] of policies.entries()) {
    const path = `${DOMAIN}/security-policies/p${index}`;
    const connectivity_preference = fields.scope[0] === 'ANY' ? 'NONE' : fields.connectivity_preference;
    put('SecurityPolicy', path, { ...fields, connectivity_preference, sequence_number: numbers[index] });
    for (const [place, each] of rules.entries()) {
      put('Rule', `${path}/rules/r${place}`, {
        ...each,
        sequence_number: ruleNumbers[place],
        action: each.action.startsWith('JUMP') && fields.category !== 'Environment' ? 'REJECT' : each.action,
        sources_excluded: each.sources_excluded && each.source_groups[0] !== 'ANY',
        destinations_excluded: each.destinations_excluded && each.destination_groups[0] !== 'ANY',
      });
    }
  }
  const vms = VMS.map((name, index) => ({ external_id: name, display_name: name, tags: tags[index] }));
  const vifs = VMS.map((name, index) => ({
    external_id: `${name}-0`,
    owner_vm_id: name,
    lport_attachment_id: name,
    ip_address_info: [{ ip_addresses: [ADDRESSES[index]] }],
  }));
  return { credentials, objects, vms, vifs, pageSize: 5 };
}

/** Whether NSX lets one packet through, by walking its rules. */
export function allows({ objects, vms }, from, to, service) {
  const vmAt = (address) => vms[ADDRESSES.indexOf(address)];
  const fits = (text, { operator }, wanted) => {
    const [a, b] = [text.toLowerCase(), wanted.toLowerCase()];
    return {
      EQUALS: a === b,
      NOTEQUALS: a !== b,
      STARTSWITH: a.startsWith(b),
      ENDSWITH: a.endsWith(b),
      CONTAINS: a.includes(b),
    }[operator];
  };
  const meets = (item, address) => {
    if (item.expressions) return item.expressions.every((each) => each.conjunction_operator || meets(each, address));
    if (item.conjunction_operator) return false;
    if (!item.key) return holds(item.paths ?? item.ip_addresses, address);
    const vm = vmAt(address);
    if (!vm || item.key === 'Name') return Boolean(vm) && fits(vm.display_name, item, item.value);
    const [scope, tag] = item.value.split('|');
    return vm.tags.some(
      (each) => (!scope || each.scope === scope.toLowerCase()) && (!tag || fits(each.tag, item, tag)),
    );
  };
  const holds = (list, address) =>
    list.some(
      (name) =>
        name === 'ANY' ||
        (objects.get(name)?.expression.some((item) => meets(item, address)) ?? isWithin(address, name)),
    );

  const [protocol, port] = service.split('/');
  const carries = ({ l4_protocol, destination_ports: ports }) =>
    l4_protocol.toLowerCase() === protocol &&
    (ports.length === 0 ||
      ports.some((range) => Number(range.split('-')[0]) <= port && port <= Number(range.split('-').at(-1))));
  const matches = (rule, direction) => {
    const entries = [
      ...rule.service_entries,
      ...rule.services.flatMap((path) => objects.get(path)?.service_entries ?? []),
    ];
    return (
      !rule.disabled &&
      rule.ip_protocol !== 'IPV6' &&
      ['IN_OUT', direction].includes(rule.direction) &&
      holds(rule.source_groups, from) !== rule.sources_excluded &&
      holds(rule.destination_groups, to) !== rule.destinations_excluded &&
      (entries.length === 0 || entries.some(carries))
    );
  };

  const all = [...objects.values()];
  const byNumber = (a, b) => a.sequence_number - b.sequence_number;
  const passes = (address, direction) => {
    if (!vmAt(address) || holds(all.find(({ members }) => members).members, address)) return true;
    const decide = (policy) => {
      const rules = all.filter(({ path }) => path.startsWith(`${policy.path}/rules/`)).sort(byNumber);
      const isHeld = (rule) => holds(policy.scope[0] === 'ANY' ? rule.scope : policy.scope, address);
      const own = holds(policy.scope, address)
        ? { ALLOWLIST: 'DROP', DENYLIST: 'ALLOW' }[policy.connectivity_preference]
        : undefined;
      return rules.find((rule) => isHeld(rule) && matches(rule, direction))?.action ?? own;
    };
    const policies = all.filter(
      (each) => each.resource_type === 'SecurityPolicy' && !each.is_default && !each.target_type,
    );
    for (const category of CATEGORIES) {
      const action = policies
        .filter((each) => each.category === category)
        .sort(byNumber)
        .map(decide)
        .find(Boolean);
      if (action && action !== 'JUMP_TO_APPLICATION') return action === 'ALLOW';
    }
    return all.find((each) => each.resource_type === 'Rule' && each.is_default).action === 'ALLOW';
  };
  return passes(from, 'OUT') && passes(to, 'IN');
}
