import fc from 'fast-check';
import { expect, it } from 'vitest';
import { liveForm } from '../../../lib/estate/object-type.ts';
import { addressAt, labelsAt, PEER, PORT } from '../../../lib/platforms/kubernetes/traffic/dimensions.ts';
import { findOpening } from '../../../lib/platforms/kubernetes/traffic/openings.ts';
import { viewWith, withPolicy } from '../../../lib/platforms/kubernetes/traffic/view.ts';
import { networkPolicy } from '../../../lib/platforms/kubernetes/types/network-policy.ts';

const OWN_LABELS = { app: 'a' };

const some = (item) => fc.array(item, { maxLength: 2 });
const expression = fc.record({
  key: fc.constantFrom('app', 'tier'),
  operator: fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist'),
  values: fc.subarray(['a', 'b'], { minLength: 1 }),
});
const selector = fc.record({ matchExpressions: fc.array(expression, { maxLength: 1 }) });
const peer = fc.oneof(
  fc.record({ podSelector: selector }),
  fc.record({ namespaceSelector: selector, podSelector: selector }),
  fc.record({
    ipBlock: fc.record({ cidr: fc.constantFrom('10.0.0.0/8', '10.1.0.0/16'), except: fc.subarray(['10.1.1.0/24']) }),
  }),
);
const port = fc.constantFrom({ port: 80 }, { port: 80, endPort: 90 }, { protocol: 'UDP' }, {});
const spec = fc.record({ podSelector: selector, ingress: some(fc.record({ from: some(peer), ports: some(port) })) });

/** The API's own description of a network policy, applied to one packet. */
function passes(specs, { pod, from, protocol, number }) {
  const selects = ({ matchExpressions }, labels) =>
    matchExpressions.every(({ key, operator, values }) => {
      const [isIn, exists] = [values.includes(labels[key]), key in labels];
      return { In: isIn, NotIn: !isIn, Exists: exists, DoesNotExist: !exists }[operator];
    });
  const inBlock = (cidr) => from.ip?.startsWith(cidr.replace(/0[.0]*\/\d+$/, ''));
  const isPeer = ({ ipBlock, namespaceSelector, podSelector }) => {
    if (ipBlock) return inBlock(ipBlock.cidr) && !ipBlock.except.some(inBlock);
    if (from.ip || !selects(podSelector, from.pod)) return false;
    return namespaceSelector ? selects(namespaceSelector, from.namespace) : from.namespace === OWN_LABELS;
  };
  const isPort = (given) =>
    (given.protocol ?? 'TCP') === protocol &&
    (!given.port || (number >= given.port && number <= (given.endPort ?? given.port)));
  const anyOrSome = (list, test) => list.length === 0 || list.some(test);
  return anyOrSome(
    specs.filter(({ podSelector }) => selects(podSelector, pod)),
    ({ ingress }) => ingress.some((rule) => anyOrSome(rule.from, isPeer) && anyOrSome(rule.ports, isPort)),
  );
}

const choices = (key) => [{}, ...['a', 'b', 'c'].map((value) => ({ [key]: value }))];
const labelSets = choices('app').flatMap((first) => choices('tier').map((second) => ({ ...first, ...second })));
const sources = [
  ...['8.8.8.8', '10.0.0.1', '10.1.0.1', '10.1.1.1'].map((ip) => ({ ip })),
  ...[OWN_LABELS, ...labelSets].flatMap((namespace) => labelSets.map((pod) => ({ namespace, pod }))),
];
const services = [
  ['TCP', 80],
  ['TCP', 85],
  ['TCP', 22],
  ['UDP', 53],
  ['SCTP', 9],
];
const packets = labelSets.flatMap((pod) =>
  sources.flatMap((from) => services.map(([protocol, number]) => ({ pod, from, protocol, number }))),
);

function packetOf(point) {
  const [far, [protocol, number]] = [point.get(PEER), point.get(PORT).split('/')];
  const namespace = far === 'shop' ? OWN_LABELS : labelsAt(point, 'peer-namespace');
  const from = typeof far === 'bigint' ? { ip: addressAt(far) } : { namespace, pod: labelsAt(point, 'peer-pod') };
  return { pod: labelsAt(point, 'pod'), from, protocol: protocol.toUpperCase(), number: Number(number) };
}

function sideOf(specs, firstSuspect) {
  const policies = specs.map((each, index) => ({ key: `${index}`, form: liveForm(networkPolicy, { spec: each }) }));
  return { view: viewWith('shop', OWN_LABELS, policies), suspects: policies.slice(firstSuspect) };
}

it('finds an opened packet exactly when trying every packet does', () => {
  const maybe = fc.array(spec, { maxLength: 1 });
  const outcomes = new Set();
  const property = fc.property(some(spec), maybe, maybe, fc.boolean(), (others, was, is, isSwapped) => {
    const [before, after] = [
      [...others, ...was],
      [...others, ...is],
    ];
    const isOpened = (packet) => passes(after, packet) && !passes(before, packet);
    const [earlier, later] = [sideOf(before, others.length), sideOf(after, others.length)];
    // As a drift is undone: the later namespace, with one policy swapped.
    if (isSwapped) earlier.view = withPolicy(later.view, `${others.length}`, earlier.suspects[0]);
    const point = findOpening(earlier, later, 'ingress', []);
    outcomes.add(Boolean(point));
    return point ? isOpened(packetOf(point)) : !packets.some(isOpened);
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
  expect(outcomes.size).toBe(2);
});
