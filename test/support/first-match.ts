// A firewall as the vendor describes it: one packet, one rule at a time. It shares no code with the engine.
// A test answers true, false or undefined, which is "cannot be known".
import ipaddr from 'ipaddr.js';
import { PRIVATE_RANGES } from '../../lib/config/schema.ts';

const some = (answers) => (answers.includes(true) ? true : answers.includes(undefined) ? undefined : false);
const not = (answer) => (answer === undefined ? undefined : !answer);
const all = (answers) => not(some(answers.map(not)));

const familyOf = (ip) => (ip.includes(':') ? 6 : 4);
const bytesOf = (ip) => Buffer.from(ipaddr.parse(ip).toByteArray());
const spanned = new Map();

export function isWithin(ip, range) {
  const key = `${ip} ${range}`;
  if (!spanned.has(key)) spanned.set(key, ip !== undefined && familyOf(ip) === familyOf(range) && spans(range, ip));
  return spanned.get(key);
}

function spans(range, ip) {
  if (range.includes('/')) return ipaddr.parse(ip).match(ipaddr.parseCIDR(range));
  const [first, last = first] = range.split('-');
  return bytesOf(first).compare(bytesOf(ip)) <= 0 && bytesOf(ip).compare(bytesOf(last)) <= 0;
}

const find = (model, kind, id) => model.find((part) => part.part === kind && part.id === id);

/** Property tests ask about the same few ends thousands of times. */
function remembered(test) {
  const answers = new WeakMap();
  const under = (map, key) => map.get(key) ?? map.set(key, new Map()).get(key);
  return (model, list, end) => {
    const known = under(under(answers, model), list);
    return known.has(end) ? known.get(end) : known.set(end, test(model, list, end)).get(end);
  };
}

const isAmong = remembered(isListed);

/** An end that is known only by name may have any of the addresses that its workload shares. */
function isAtSome(model, ranges, end) {
  const answers = pairingsOf(model, end).map(({ ip }) => ranges.some((range) => isWithin(ip, range)));
  return answers.every(Boolean) || (answers.some(Boolean) ? undefined : false);
}

/** `end` is `{ ip, owners, isWorkload }`, where `owners` are the ids of the workloads that it may be. */
function isListed(model, list, end, seen = []) {
  if (list === 'any') return true;
  const { groups = [], workloads = [], addresses = [] } = list;
  const named = end.owners.filter((id) => workloads.includes(id));
  const answer = some([
    named.length === 0 ? false : named.length === end.owners.length || undefined,
    workloads.every((id) => find(model, 'workload', id)) ? false : undefined,
    isAtSome(model, addresses, end),
    ...groups.map((id) => {
      const group = find(model, 'group', id);
      if (!group) return undefined;
      const isMember = !seen.includes(id) && isListed(model, group, end, [...seen, id]);
      if (group.bound === 'at-least') return some([isMember, undefined]);
      return group.bound === 'at-most' ? all([isMember, undefined]) : isMember;
    }),
  ]);
  return list.negated ? not(answer) : answer;
}

function isTraffic(traffic, packet) {
  const inRanges = (ranges, port) => !ranges || ranges.some(([first, last]) => first <= port && port <= last);
  return (
    ['any', packet.protocol].includes(traffic.protocol) &&
    inRanges(traffic.ports, packet.port) &&
    inRanges(traffic.sourcePorts, packet.sourcePort) &&
    [undefined, packet.icmpType].includes(traffic.icmpType) &&
    [undefined, packet.icmpCode].includes(traffic.icmpCode)
  );
}

function isService(model, list, packet, seen = []) {
  if (list === 'any') return true;
  return some([
    (list.traffic ?? []).some((traffic) => isTraffic(traffic, packet)),
    list.bound ? undefined : false,
    ...(list.services ?? []).map((id) => {
      const service = find(model, 'service', id);
      return service && !seen.includes(id) && isService(model, service, packet, [...seen, id]);
    }),
  ]);
}

/** Which way a packet crosses a gateway, if its ends are on different sides. */
export function crossingOf(firewall, { from, to }, internal = PRIVATE_RANGES) {
  const isInside = ({ ip, owners }) =>
    (firewall.inside ?? internal).some((range) => isWithin(ip, range)) || (!firewall.inside && owners.length > 0);
  return isInside(from) === isInside(to) ? undefined : isInside(to) ? 'in' : 'out';
}

/** `point` is `out`, `in` or `gateway`; `way` is the direction in which the packet passes it. */
export function matches(model, rule, packet, point, way = point === 'gateway' ? undefined : point) {
  if (!rule.enabled || (rule.family && rule.family !== packet.family)) return false;
  return all([
    rule.direction === 'both' || (way && rule.direction === way),
    point === 'gateway' || isAmong(model, rule.appliesTo, point === 'in' ? packet.to : packet.from),
    isAmong(model, rule.sources, packet.from),
    isAmong(model, rule.destinations, packet.to),
    isService(model, rule.services, packet),
    rule.conditions?.length ? undefined : true,
  ]);
}

function isBefore({ order: a, policy }, { order: b, policy: other }) {
  if (a[0] !== b[0]) return a[0] < b[0];
  return a[1] === b[1] ? policy === other && a[2] < b[2] : a[1] < b[1];
}

/** Tries every order of tied rules, and each unknown both ways. Returns the rules that act, and `null` for "no rule". */
function walk(waiting) {
  if (waiting.length === 0) return [null];
  const next = waiting.filter(({ rule }) => !waiting.some((other) => isBefore(other.rule, rule)));
  const outcomes = next.flatMap(({ rule, isSure }) => [
    rule,
    ...(rule.action === 'jump' ? walk(waiting.filter((other) => other.rule.order[0] > rule.order[0])) : []),
    ...(isSure ? [] : walk(waiting.filter((other) => other.rule !== rule))),
  ]);
  return [...new Set(outcomes)];
}

/** The rules that may act on a packet in one list at one point, whether or not that point is filtered. */
export function actingRules(model, firewall, packet, point, { ethernet = false, internal } = {}) {
  const way = point === 'gateway' ? crossingOf(firewall, packet, internal) : point;
  const answers = model
    .filter((part) => part.part === 'rule' && part.firewall === firewall.id && !part.ethernet === !ethernet)
    .map((rule) => ({ rule, isSure: matches(model, rule, packet, point, way) }));
  return walk(answers.filter(({ isSure }) => isSure !== false));
}

function isFiltered(model, firewall, end) {
  const exclusions = model.filter((part) => part.part === 'exclusion' && part.firewall === firewall.id);
  return all([end.isWorkload, ...exclusions.map((exclusion) => not(isAmong(model, exclusion, end)))]);
}

/** For each list that a packet must pass, the rules that may decide it there. `null` lets it through. */
export function decidersOf(model, firewall, packet, internal) {
  const points = firewall.kind === 'gateway' ? ['gateway'] : ['in', 'out'];
  return [false, true].flatMap((ethernet) =>
    points.map((point) => {
      const end = point === 'in' ? packet.to : packet.from;
      const filtered = firewall.enabled && (point === 'gateway' || isFiltered(model, firewall, end));
      const rules = filtered === false ? [] : actingRules(model, firewall, packet, point, { ethernet, internal });
      return [...rules.filter((rule) => rule?.action !== 'jump'), ...(filtered === true ? [] : [null])];
    }),
  );
}

/** `allow`, `deny` or `may`. */
export function verdictOf(model, firewall, packet, internal) {
  const actions = decidersOf(model, firewall, packet, internal).map((rules) =>
    rules.map((rule) => rule?.action ?? 'allow'),
  );
  if (actions.some((list) => !list.includes('allow'))) return 'deny';
  return actions.flat().includes('deny') ? 'may' : 'allow';
}

/** What is at an end of a reported flow. */
export function endOf(model, { name, ip }) {
  const workloads = model.filter((part) => part.part === 'workload');
  const isAt = ({ addresses }) => addresses.some((address) => isWithin(ip, address));
  const owners = workloads.filter((one) => (name === undefined ? isAt(one) : one.name === name && (!ip || isAt(one))));
  return { ip, owners: owners.map(({ id }) => id), isWorkload: owners.length > 0 };
}

/** Each workload and address that an end may stand for, where workloads share addresses. */
export function pairingsOf(model, end) {
  if (end.owners.length === 0 || end.isLatent) return [end];
  return end.owners.flatMap((id) => {
    const { addresses, addressesShared } = find(model, 'workload', id) ?? {};
    return (end.ip || !addressesShared ? [end.ip] : addresses).map((ip) => ({ ...end, ip, owners: [id] }));
  });
}

const PROTOCOLS = { icmp: 1, tcp: 6, udp: 17, gre: 47, esp: 50, ah: 51, icmpv6: 58, sctp: 132 };

export function serviceOf(text, sourcePort = 49152) {
  const [name, first, second = 0] = text.split('/');
  if (name === 'ip') return { protocol: Number(first) };
  const protocol = PROTOCOLS[name];
  if (name.startsWith('icmp')) return { protocol, icmpType: Number(first), icmpCode: Number(second) };
  return first === undefined ? { protocol } : { protocol, port: Number(first), sourcePort };
}

/**
 * The packets that a reported flow can stand for. There are several when an internal address may or may not be a
 * workload that the model does not list.
 */
function packetsOf(model, flow, { internal = PRIVATE_RANGES, unlisted = false } = {}) {
  const family = familyOf(flow.from.ip ?? flow.to.ip ?? '');
  const readings = (side) => {
    const end = { ...endOf(model, side), isLatent: !side.ip && family === 6 };
    const mayBeOne = unlisted && !end.isWorkload && internal.some((range) => isWithin(end.ip, range));
    return mayBeOne ? [end, { ...end, isWorkload: true }] : [end];
  };
  const service = serviceOf(flow.service, flow.sourcePort);
  return readings(flow.from).flatMap((from) => readings(flow.to).map((to) => ({ from, to, family, ...service })));
}

/** Whether direct evaluation agrees with a reported flow. Give `undone` to check that an opened or closed flow changed. */
export function confirms(model, flow, { undone, internal, newcomers = false } = {}) {
  const isNamed = (part) => (flow.gateway ? part.name === flow.gateway : part.kind === 'distributed');
  const [now, before] = ['opened', 'allowed'].includes(flow.effect) ? ['allow', 'deny'] : ['deny', 'allow'];
  const agrees = (verdict, expected) => verdict === expected || (verdict === 'may' && flow.certain === false);
  // A certain flow must hold however shared addresses are dealt out.
  const holds = (packet, test) =>
    flow.certain === false
      ? test(packet)
      : pairingsOf(model, packet.from).every((from) =>
          pairingsOf(model, packet.to).every((to) => test({ ...packet, from, to })),
        );
  return model
    .filter((part) => part.part === 'firewall' && isNamed(part))
    .some((firewall) =>
      packetsOf(model, flow, { internal, unlisted: newcomers || firewall.unlistedWorkloads }).some(
        (packet) =>
          holds(
            packet,
            (one) =>
              agrees(verdictOf(model, firewall, one, internal), now) &&
              (!undone || agrees(verdictOf(undone, find(undone, 'firewall', firewall.id), one, internal), before)),
          ) &&
          (!flow.rule ||
            decidersOf(model, firewall, packet, internal)
              .flat()
              .some((rule) => rule?.id === flow.rule && rule.action === now)),
      ),
    );
}
