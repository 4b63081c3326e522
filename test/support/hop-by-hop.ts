// One packet, carried from router to router as the vendor describes it. It shares no code with the engine, and knows
// only NAT to single addresses and networks that do not overlap.
import { actingRules, decidersOf, endOf, isWithin, matches, serviceOf } from './first-match.ts';

const all = (model, kind) => model.filter(({ part }) => part === kind);
const find = (model, kind, id) => all(model, kind).find((part) => part.id === id);
const isIn = (ip, ranges) => !ranges || ranges.some((range) => isWithin(ip, range));
const hasPort = (ranges, port) => ranges.some(([first, last]) => first <= port && port <= last);
const isTraffic = (list, { protocol, port }, ports) =>
  list.some((one) => one.protocol === protocol && (!one.ports || hasPort(ports ?? one.ports, port)));

function verdictAmong(rules) {
  const actions = new Set(rules.filter((rule) => rule?.action !== 'jump').map((rule) => rule?.action ?? 'allow'));
  return actions.size > 1 ? 'may' : [...actions][0];
}

/** `state` is the packet as it now is, and what has become of it so far. */
function judged(state, verdict) {
  const worst = ['deny', 'may', 'allow'].find((one) => one === verdict || one === state.verdict);
  return { ...state, verdict: worst };
}

function packetOf(model, { from, to, protocol, port }) {
  const [source, destination] = [from, to].map((ip) => endOf(model, { ip }));
  return { from: source, to: destination, family: 4, protocol, port, sourcePort: 49152 };
}

function atWorkload(model, state, point) {
  const [entering, leaving] = decidersOf(model, find(model, 'firewall', 'dfw'), packetOf(model, state));
  return judged(state, verdictAmong(point === 'in' ? entering : leaving));
}

function atGateway(model, id, state, seen, direction) {
  const firewall = find(model, 'firewall', id);
  if (!firewall?.enabled) return state;
  const packet = packetOf(model, seen);
  const facing = model
    .filter(
      (part) =>
        part.part === 'rule' && part.firewall === id && matches(model, part, packet, 'gateway', direction) !== false,
    )
    .map((rule) => ({ ...rule, direction: 'both' }));
  const rest = model.filter(({ part }) => part !== 'rule');
  return judged(state, verdictAmong(actingRules([...rest, ...facing], firewall, packet, 'gateway')));
}

/** The NAT rules that may be first to match, and `undefined` if none may. */
function natsFor(model, id, state, direction) {
  const isInbound = direction === 'in';
  const [own, peer] = isInbound ? [state.to, state.from] : [state.from, state.to];
  const matching = all(model, 'nat').filter(
    (nat) =>
      nat.gateway === id &&
      !nat.action.endsWith(isInbound ? 'snat' : 'dnat') &&
      isIn(own, isInbound ? nat.external : nat.internal) &&
      isIn(peer, nat.peers) &&
      (!nat.services || isTraffic(nat.services.traffic, state, isInbound ? nat.externalPorts : undefined)),
  );
  const sure = matching.filter(({ conditions }) => !conditions);
  const firsts = matching.filter((nat) => !sure.some((other) => other.order[1] < nat.order[1]));
  return sure.length > 0 ? firsts : [...firsts, undefined];
}

function translated(nat, state, direction) {
  if (nat.action.startsWith('no-')) return state;
  if (direction === 'out') return { ...state, from: nat.external[0], replies: nat.advertised };
  const port = nat.externalPorts ? nat.services.traffic[0].ports[0][0] : state.port;
  return { ...state, to: nat.internal[0], port, isForwarded: true };
}

function crossed(model, gateway, start, direction) {
  const state = gateway.uplink === 'nothing' ? judged(start, 'deny') : start;
  return natsFor(model, gateway.id, state, direction).flatMap((nat) => {
    if (!nat) return atGateway(model, gateway.id, state, state, direction);
    let after = translated(nat, state, direction);
    if (after !== state && find(model, 'firewall', gateway.id)?.enabled === false) after = judged(after, 'may');
    const [external, internal] = direction === 'in' ? [state, after] : [after, state];
    const withEitherPort = (seen) =>
      [external, internal].map(({ port }) => atGateway(model, gateway.id, after, { ...seen, port }, direction));
    const views = { nothing: [after], internal: withEitherPort(internal), external: withEitherPort(external) };
    return views[nat.firewallSees] ?? Object.values(views).flat();
  });
}

const above = (model, gateway) =>
  gateway ? [gateway, ...above(model, find(model, 'gateway', gateway.uplink.gateway))] : [];

/** What is at an address, with the best route that leads there. */
function placeOf(model, ip) {
  const rank = ({ advertised }) => [undefined, 'maybe', 'no'].indexOf(advertised);
  const [owner] = [
    ...all(model, 'nat').filter(({ action }) => action === 'dnat' || action === 'reflexive'),
    ...all(model, 'balancer'),
  ]
    .filter((part) => isIn(ip, part.external ?? part.addresses))
    .sort((a, b) => rank(a) - rank(b));
  if (owner) return { isPublished: true, gateway: find(model, 'gateway', owner.gateway), advertised: owner.advertised };
  const network = all(model, 'network').find(({ addresses }) => isIn(ip, addresses));
  if (network)
    return { network, gateway: find(model, 'gateway', network.link.gateway), advertised: network.advertised };
  return { isUnknown: endOf(model, { ip }).isWorkload };
}

function arrived(model, state, { network, gateway, isPublished }) {
  if (!isPublished)
    return [atWorkload(model, network?.filtered ? atGateway(model, gateway.id, state, state, 'out') : state, 'in')];
  const balancer = all(model, 'balancer').find(
    (one) =>
      one.gateway === gateway.id &&
      isIn(state.to, one.addresses) &&
      isTraffic(one.traffic, state) &&
      isIn(state.from, one.clients?.addresses),
  );
  if (!balancer) return [judged(state, 'deny')];
  return balancer.pools.flatMap(({ members, ports, source }) =>
    members.addresses.flatMap((to) =>
      forwarded(model, gateway, {
        ...state,
        to,
        port: ports?.[0][0] ?? state.port,
        from: source?.[0] ?? state.from,
        member: to,
      }),
    ),
  );
}

function forwarded(model, gateway, state) {
  const place = placeOf(model, state.to);
  const chain = above(model, place.gateway);
  const next = { ...state, isForwarded: false };
  if (chain.includes(gateway)) return descended(model, next, chain.slice(0, chain.indexOf(gateway)).reverse(), place);
  const verdict = place.network?.link === 'nothing' ? 'deny' : place.network || place.isPublished ? 'may' : 'allow';
  return [atWorkload(model, judged(next, verdict), 'in')];
}

function descended(model, state, [gateway, ...below], place) {
  if (!gateway) return arrived(model, state, place);
  const routed =
    below.length === 0 && place.advertised ? judged(state, place.advertised === 'no' ? 'deny' : 'may') : state;
  return crossed(model, gateway, routed, 'in').flatMap((next) =>
    next.isForwarded ? forwarded(model, gateway, next) : descended(model, next, below, place),
  );
}

function carried(model, start, source, target) {
  if (source.isUnknown || target.isUnknown) {
    const other = source.isUnknown ? target : source;
    if (other.isUnknown) return arrived(model, start, {});
    const roots = all(model, 'gateway').filter(({ uplink }) => uplink === 'outside');
    const isPlaced = other.gateway || other.network?.link === 'nothing';
    const places = isPlaced ? [{ ...other, isPublished: false }, {}] : [{}, ...roots.map((gateway) => ({ gateway }))];
    return places.flatMap((place) =>
      source.isUnknown ? carried(model, start, place, target) : carried(model, start, source, place),
    );
  }
  if (source.network && source.network === target.network) return arrived(model, start, {});
  if ([source, target].some(({ network }) => network?.link === 'nothing')) return [judged(start, 'deny')];
  const [up, down] = [above(model, source.gateway), above(model, target.gateway)];
  let states = [
    {
      ...(source.network?.filtered ? atGateway(model, source.gateway.id, start, start, 'in') : start),
      replies: source.advertised,
    },
  ];
  for (const gateway of up.filter((one) => !down.includes(one))) {
    states = states.flatMap((state) => crossed(model, gateway, state, 'out'));
    states = states.map((state) => ({ ...judged(state, state.replies ? 'may' : 'allow'), replies: undefined }));
  }
  const entered = down.filter((one) => !up.includes(one)).reverse();
  if (entered.length > 0 || !target.isPublished)
    return states.flatMap((state) => descended(model, state, entered, target));
  return states.flatMap((state) =>
    natsFor(model, target.gateway.id, state, 'in').flatMap((nat) =>
      nat && nat.action !== 'no-dnat'
        ? forwarded(model, target.gateway, judged(translated(nat, state, 'in'), 'may'))
        : arrived(model, state, target),
    ),
  );
}

/** Each thing that may become of a packet: `{ verdict, to, port }`, and `member` where a balancer picked one. */
export function outcomesOf(model, from, to, service) {
  const start = atWorkload(model, { from, to, ...serviceOf(service), verdict: 'allow' }, 'out');
  const source = placeOf(model, from);
  const target = placeOf(model, to);
  const isForeign = (ip, place) => !place.gateway && !endOf(model, { ip }).isWorkload;
  if (isForeign(from, source) && isForeign(to, target) && target.network?.link !== 'nothing') return [];
  return carried(model, start, source.isPublished ? {} : source, target);
}

/** Whether a packet with these outcomes ends up at an address and port: `allow`, `deny` or `may`. */
export function deliveryTo(outcomes, to, port) {
  const isThere = (one) => one.to === to && one.port === port && one.verdict !== 'deny';
  if (!outcomes.some(isThere)) return 'deny';
  const isBalanced = outcomes.some((one) => isThere(one) && one.member);
  const rivals = outcomes.filter((one) => !(isBalanced && one.member && one.member !== to));
  return rivals.every((one) => isThere(one) && one.verdict === 'allow') ? 'allow' : 'may';
}
