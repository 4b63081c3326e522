import fc from 'fast-check';
import { parseService } from '../../../lib/firewall/selectors.ts';
import { defaultRule, firewall, gateway, rule, vm } from '../parts.ts';
import { balancer, forwarding, nat, network, router } from './parts.ts';

// A tier-0 with two tier-1s, drawn from few enough addresses and ports that every distinct packet can be tried.

export const VMS = ['10.0.0.1', '10.0.1.1', '10.0.1.2', '10.0.2.1', '10.0.3.1', '10.9.0.1'];
export const STRANGERS = ['8.8.8.8', '203.0.113.9'];
export const PUBLIC = ['198.51.100.1', '198.51.100.2', '198.51.100.3', '198.51.100.4'];
export const SERVICES = ['tcp/22', 'tcp/80', 'tcp/443', 'udp/53'];

const GATEWAYS = {
  t0: { external: PUBLIC[0], internal: [...VMS, PUBLIC[1], PUBLIC[3]] },
  a: { external: PUBLIC[1], internal: ['10.0.1.1', '10.0.1.2', '10.0.3.1', PUBLIC[3]] },
  b: { external: PUBLIC[2], internal: ['10.0.2.1', '10.0.2.1', '10.0.1.1'] },
};
const RANGES = [
  'any',
  'any',
  'any',
  '10.0.1.0/24',
  '10.0.1.1',
  '10.0.0.0/16',
  '203.0.113.0/24',
  '198.51.100.0/24',
  '!10.0.0.0/8',
];

const oneOf = (...values) => fc.constantFrom(...values);
const mostly = (usual, ...rare) => oneOf(...Array(5).fill(usual), ...rare);
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const advertised = mostly(undefined, 'no', 'no', 'maybe');
const conditions = oneOf(...Array(12).fill(undefined), ['nights']);

const ruleOn = (id, at) =>
  fc
    .tuple(
      oneOf('allow', 'allow', 'deny'),
      oneOf(...RANGES),
      oneOf(...RANGES),
      oneOf('any', 'tcp', 'tcp/22', 'tcp/1-100'),
    )
    .chain((words) =>
      fc
        .record({ direction: mostly('both', 'in', 'out'), conditions })
        .map((rest) => rule(`${id}-r${at}`, at, words.join(' '), { firewall: id, ...rest })),
    );

function natOn(id, at) {
  const { external, internal } = GATEWAYS[id];
  const shared = {
    order: oneOf([1, 1], [1, 2], [1, 3], [1, 4]),
    conditions,
    advertised: id === 't0' ? oneOf(undefined) : advertised,
  };
  const firewallSees = oneOf('internal', 'internal', 'external', 'nothing');
  const peers = mostly(undefined, ['203.0.113.0/24'], ['10.0.0.0/16']);
  const ports = oneOf({}, {}, forwarding(443, 22), forwarding(80, 80), {
    services: { traffic: parseService('tcp/22') },
  });
  const texts = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.tuple(
        oneOf(...internal).map((to) => `dnat ${external} ${to}`),
        ports,
      ),
    },
    {
      weight: 2,
      arbitrary: fc.tuple(
        oneOf('10.0.0.0/16', '10.0.1.1', 'any').map((from) => `snat ${external}1 ${from}`),
        oneOf({}),
      ),
    },
    { weight: 1, arbitrary: fc.tuple(oneOf(`reflexive ${external} ${internal[1]}`), oneOf({})) },
    {
      weight: 1,
      arbitrary: fc.tuple(
        oneOf(`no-dnat ${external} any`, 'no-snat any 10.0.1.0/24'),
        oneOf({ firewallSees: 'unknown' }),
      ),
    },
  );
  return fc
    .tuple(texts, fc.record({ ...shared, firewallSees, peers }))
    .map(([[text, more], rest]) => nat(`${id}-n${at}`, id, text, { ...rest, ...more }));
}

const pool = fc.record({
  members: oneOf(['10.0.1.1'], ['10.0.1.1', '10.0.1.2'], ['10.0.1.2', '10.0.2.1']).map((addresses) => ({ addresses })),
  ports: oneOf(undefined, [[80, 80]]),
  source: oneOf(undefined, ['100.64.0.1']),
});

/** Each gives one part or none. Two estates that differ in a few of these make a patch. */
const SLOTS = [
  ...['dfw', 't0', 'a', 'b'].flatMap((id) => [
    ...[1, 2].map((at) => sometimes(ruleOn(id, at))),
    oneOf('allow', 'allow', 'deny').map((action) => defaultRule(action, { id: `${id}-default`, firewall: id })),
  ]),
  ...['t0', 'a', 'b'].flatMap((id) => [
    ...[1, 2].map((at) => sometimes(natOn(id, at))),
    mostly(gateway(id), gateway(id, { enabled: false }), ...(id === 'b' ? [undefined] : [])),
  ]),
  mostly('t0', 'nothing').map((uplink) => router('b', uplink)),
  advertised.map((how) => network('na', '10.0.1.0/24', 'a', { advertised: how })),
  advertised.map((how) => network('nb', '10.0.2.0/24', 'b', { advertised: how })),
  oneOf(['a'], ['a', { filtered: true }], ['nothing'], ['outside']).map((how) => network('nc', '10.0.3.0/24', ...how)),
  sometimes(
    fc
      .tuple(pool, fc.record({ advertised, clients: mostly(undefined, { addresses: ['203.0.113.0/24'] }) }))
      .map(([one, rest]) => balancer('lb', 'a', PUBLIC[3], 'tcp/443', one, rest)),
  ),
];

const FIXED = [
  firewall(),
  router('t0'),
  router('a', 't0'),
  network('n0', '10.0.0.0/24', 't0'),
  ...VMS.map((ip) => vm(`vm-${ip}`, ip)),
];

const modelOf = (slots) => [...FIXED, ...slots.filter(Boolean)];

export const topologies = fc.tuple(...SLOTS).map(modelOf);

/** A live model, and one in which up to three of its parts are otherwise. */
export const changedTopologies = fc
  .tuple(fc.tuple(...SLOTS), fc.tuple(...SLOTS), fc.array(fc.nat(SLOTS.length - 1), { minLength: 1, maxLength: 3 }))
  .map(([live, other, places]) => [
    modelOf(live),
    modelOf(live.map((part, at) => (places.includes(at) ? other[at] : part))),
  ]);
