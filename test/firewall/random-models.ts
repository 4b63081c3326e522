import fc from 'fast-check';
import { PRIVATE_RANGES } from '../../lib/config/schema.ts';
import { crossingOf, endOf, isWithin, pairingsOf, serviceOf } from '../support/first-match.ts';
import { amended, defaultRule, exclusion, firewall, group, rule, service, vm } from './parts.ts';

// Small random firewalls, drawn from few enough addresses and ports that every distinct packet can be tried.

const WORKLOADS = [vm('a', '10.0.1.1'), vm('b', '10.0.1.2', '10.0.2.2'), vm('c', '10.0.2.1', 'fd00::1'), vm('d')];
const SHARING = ['e', 'f'].map((id) => ({ ...vm(id, '10.0.2.5', '10.0.2.6'), addressesShared: true }));
const RANGES = [
  '10.0.1.0/24',
  '10.0.1.2',
  '10.0.2.0-10.0.2.9',
  '0.0.0.0/1',
  '128.0.0.0/1',
  '198.51.100.0/24',
  'fd00::/64',
  '::/0',
];
/** One from each stretch that `RANGES` and the private ranges cut. */
const STRANGERS = [
  '10.0.1.9',
  '10.0.2.9',
  '10.9.9.9',
  '192.168.0.9',
  '8.8.8.8',
  '198.51.100.9',
  '203.0.113.9',
  'fd00::9',
  'fd01::9',
  '2001:db8::9',
];
const TRAFFIC = [
  { protocol: 6 },
  { protocol: 17 },
  { protocol: 6, ports: [[22, 22]] },
  { protocol: 6, ports: [[1, 100]] },
  { protocol: 6, ports: [[101, 65535]] },
  { protocol: 17, sourcePorts: [[53, 53]] },
  { protocol: 1, icmpType: 8 },
];
const SERVICES = [
  ...['tcp/22', 'tcp/80', 'tcp/443', 'udp/53', 'icmp/8', 'gre'].map((text) => serviceOf(text)),
  serviceOf('udp/53', 53),
];

const oneOf = (...values) => fc.constantFrom(...values);
const rarely = (rare, usual, odds = 6) => fc.oneof({ arbitrary: usual, weight: odds }, { arbitrary: rare, weight: 1 });
const few = (values, maxLength = 2) => fc.subarray(values, { maxLength });
const none = fc.constant(undefined);

/** With `hasUnknowns`, it also draws what can only give "may": bounds, unknown ids, conditions, ties, shared addresses. */
function arbitraries(hasUnknowns) {
  const unknown = (rare, usual = none) => (hasUnknowns ? rarely(rare, usual) : usual);
  const workloads = hasUnknowns ? [...WORKLOADS, ...SHARING] : WORKLOADS;
  const members = fc.record({
    groups: unknown(fc.constant(['lost']), few(['g0', 'g1', 'g2'], 1)),
    workloads: few(workloads.map(({ id }) => id)),
    addresses: few(RANGES, 1),
  });
  const list = fc.tuple(members, rarely(fc.constant(true), none)).map(([one, negated]) => ({ ...one, negated }));
  const traffic = fc.record({
    services: unknown(fc.constant(['lost']), few(['s0', 's1'], 1)),
    traffic: few(TRAFFIC, 3),
  });
  const any = fc.constant('any');
  const fields = {
    action: oneOf('allow', 'deny', 'allow', 'deny', 'jump'),
    enabled: rarely(fc.constant(false), fc.constant(true), 12),
    direction: oneOf('both', 'both', 'in', 'out'),
    sources: fc.oneof(any, list),
    destinations: fc.oneof(any, list),
    services: fc.oneof(any, traffic),
    appliesTo: rarely(list, any, 3),
    family: rarely(oneOf(4, 6), none),
    ethernet: rarely(fc.constant(true), none, 15),
    conditions: unknown(oneOf(['nights'], ['tls'])),
  };
  const place = fc.tuple(oneOf(1, 2), oneOf(1, 2), fc.nat(20), unknown(fc.constant(true)));
  const placed = (at, [category, number, position, isTied]) => ({
    policy: `p${category}${number}${isTied && position % 2 ? 'x' : ''}`,
    order: [category, number, isTied ? 0 : position * 20 + at + 1],
  });
  const ruleAt = (at) =>
    fc
      .tuple(fc.record(fields), place)
      .map(([rest, where]) => rule(`r${at}`, 0, 'allow any any any', { ...rest, ...placed(at, where) }));
  const groupOf = (id) =>
    fc.tuple(members, unknown(oneOf('at-least', 'at-most'))).map(([one, bound]) => group(id, [], { ...one, bound }));
  const serviceNamed = (id) =>
    fc.tuple(traffic, unknown(oneOf('at-least'))).map(([one, bound]) => ({ ...service(id, 'any'), ...one, bound }));
  const excluded = members.map((one) => exclusion('x', one));
  const last = fc.tuple(
    oneOf('deny', 'deny', 'allow'),
    rarely(fc.record({ appliesTo: fields.appliesTo, family: fields.family }), none, 2),
  );

  const kinds = unknown(
    fc.record({ kind: fc.constant('gateway'), inside: oneOf(undefined, ['10.0.1.0/24', 'fd00::/64']) }),
    fc.record({ unlistedWorkloads: rarely(fc.constant(true), none, 3) }),
  );
  const model = fc
    .tuple(
      kinds.map(firewall),
      fc
        .integer({ min: 1, max: 8 })
        .chain((count) => fc.tuple(...Array.from({ length: count }, (_, at) => ruleAt(at)))),
      fc.tuple(...['g0', 'g1', 'g2'].map(groupOf), ...['s0', 's1'].map(serviceNamed)),
      rarely(excluded, none),
      last.map(([action, rest]) => defaultRule(action, rest)),
    )
    .map((parts) => [...parts.flat().filter(Boolean), ...workloads]);

  const rules = (parts) => parts.filter(({ id }) => /^r\d/.test(id));
  const pickRule = (parts, at) => rules(parts)[at % rules(parts).length] ?? parts.find(({ id }) => id === 'default');
  const field = fc.oneof(...Object.entries(fields).map(([name, values]) => values.map((value) => ({ [name]: value }))));
  const edit = fc.oneof(
    fc.tuple(fc.nat(), field).map(
      ([at, change]) =>
        (parts) =>
          amended(parts, { ...pickRule(parts, at), ...change }),
    ),
    fc.tuple(fc.nat(), place).map(([at, where]) => (parts) => {
      const moved = pickRule(parts, at);
      return moved.role ? parts : amended(parts, { ...moved, ...placed(Number(moved.id.slice(1)), where) });
    }),
    fc.nat().map((at) => (parts) => parts.filter((part) => part.role || part !== pickRule(parts, at))),
    fc
      .oneof(ruleAt(9), groupOf('g0'), groupOf('g1'), serviceNamed('s0'), excluded)
      .map((part) => (parts) => amended(parts, part)),
    rarely(
      fc.constant((parts) => amended(parts, { ...firewallOf(parts), enabled: false })),
      ruleAt(10).map((part) => (parts) => amended(parts, part)),
      3,
    ),
  );
  const pair = fc
    .tuple(model, fc.array(edit, { minLength: 1, maxLength: 3 }), fc.boolean())
    .map(([one, edits, isSwapped]) => {
      const other = edits.reduce((parts, apply) => apply(parts), one);
      return isSwapped ? [other, one] : [one, other];
    });
  return { model, pair };
}

export const exact = arbitraries(false);
export const doubtful = arbitraries(true);

export const firewallOf = (model) => model.find(({ part }) => part === 'firewall');
const isInternal = ({ ip }) => PRIVATE_RANGES.some((range) => isWithin(ip, range));

/** With `newcomers`, each internal address is also tried as a workload in no group. */
function endsOf(model, newcomers = firewallOf(model).unlistedWorkloads) {
  const workloads = model.filter(({ part }) => part === 'workload');
  const addresses = [...new Set(workloads.flatMap((one) => one.addresses)), ...STRANGERS];
  const ends = [...addresses.flatMap((ip) => pairingsOf(model, endOf(model, { ip }))), endOf(model, { name: 'd' })];
  const unlisted = ends.filter((end) => newcomers && !end.isWorkload && isInternal(end));
  return [...ends, ...unlisted.map((end) => ({ ...end, isWorkload: true }))];
}

/** One packet of every kind that the model's firewall can tell apart, and may see. */
export function packetsIn(model, newcomers) {
  const wall = firewallOf(model);
  const ends = endsOf(model, newcomers);
  const familyOf = ({ ip }) => (ip?.includes(':') ? 6 : 4);
  const isOneMachine = (a, b) => a.owners.length > 0 && (a.ip === b.ip || a.owners[0] === b.owners[0]);
  const isSeen = (from, to) => (wall.kind === 'gateway' ? from.ip && to.ip : from.isWorkload || to.isWorkload);
  return ends.flatMap((from) =>
    ends
      .filter((to) => familyOf(from) === familyOf(to) && !isOneMachine(from, to) && isSeen(from, to))
      .flatMap((to) => SERVICES.map((one) => ({ from, to, family: familyOf(from), ...one })))
      .filter(({ family, protocol }) => family === 4 || protocol !== 1),
  );
}

export function isFromOutside(model, packet) {
  const wall = firewallOf(model);
  const isStranger = packet.from.owners.length === 0 && !isInternal(packet.from);
  return isStranger && (wall.kind === 'distributed' || crossingOf(wall, packet) === 'in');
}

/** The model as it would be if every unknown turned out as `seed` says. One unknown turns out alike in every model. */
export function settled(model, seed) {
  const coin = (text) =>
    [...`${text}`].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1) >>> 7, seed) % 2 === 0;
  const extras = (id, values) => values.filter((value) => coin(`${id} ${JSON.stringify(value)}`));
  const parts = model.map((part) => {
    const { id, bound, conditions = [], order, policy } = part;
    if (part.part === 'rule') {
      const untied = [
        order[0],
        order[1] + (policy.endsWith('x') ? (coin(policy) ? 0.1 : -0.1) : 0),
        order[2] || (coin(id) ? 1 : -1) / (2 + Number(id.slice(1))),
      ];
      return { ...part, order: untied, conditions: undefined, enabled: part.enabled && conditions.every(coin) };
    }
    if (bound === 'at-most') return coin(id) ? { ...part, bound: undefined } : group(id, []);
    if (!bound) return part;
    if (part.part === 'service')
      return { ...part, bound: undefined, traffic: [...part.traffic, ...extras(id, TRAFFIC)] };
    return { ...part, bound: undefined, addresses: [...part.addresses, ...extras(id, RANGES)] };
  });
  return [
    ...parts,
    group('lost', [], { addresses: extras('lost', RANGES) }),
    { ...service('lost', 'any'), traffic: extras('lost', TRAFFIC) },
  ];
}
