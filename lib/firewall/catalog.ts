import { append, cached, groupBy, unique } from '../collections.ts';
import { type Box, box, isFilled } from './box.ts';
import type { EndpointLine } from './endpoint-line.ts';
import type { EndpointList, Endpoints, Group, ModelPatch, Part, Policy, Rule, Service, Workload } from './model.ts';
import { type Level, Nesting } from './nesting.ts';
import {
  type Bounds,
  complement,
  contains,
  EVERYTHING,
  intersect,
  NOTHING,
  type Ranges,
  subtract,
  union,
} from './ranges.ts';
import { sidesOf } from './service-line.ts';

function exactly<T>(value: T): Bounds<T> {
  return { sure: value, maybe: value, doubt: '' };
}

function unknown(doubt: string): Bounds<Ranges> {
  return { sure: NOTHING, maybe: EVERYTHING, doubt };
}

function joined(all: readonly Bounds<Ranges>[]): Bounds<Ranges> {
  const sure = union(all.map((bounds) => bounds.sure));
  const doubts = unique(all.map((bounds) => bounds.doubt).filter(Boolean));
  if (doubts.length === 0) return exactly(sure);
  const maybe = union(all.map((bounds) => bounds.maybe));
  return contains(sure, maybe) ? exactly(sure) : { sure, maybe, doubt: doubts.sort().join() };
}

const ANYONE = exactly(EVERYTHING);
const NO_ONE = exactly(NOTHING);
const ANY_SERVICE = exactly([box({})]);

function nameOf({ part, id }: Pick<Part, 'part' | 'id'>): string {
  return `${part} ${id}`;
}

function namesIn(list: 'any' | (EndpointList & Pick<Service, 'services'>)): string[] {
  if (list === 'any') return [];
  const { groups = [], workloads = [], services = [] } = list;
  return [
    ...groups.map((id) => `group ${id}`),
    ...workloads.map((id) => `workload ${id}`),
    ...services.map((id) => `service ${id}`),
  ];
}

function namesUsedBy(part: Part): string[] {
  if (part.part === 'rule') return [part.sources, part.destinations, part.appliesTo, part.services].flatMap(namesIn);
  if (part.part === 'unmodelled') {
    const lists = [part.sources, part.destinations, part.appliesTo, part.services];
    return lists.flatMap((list) => (list && list !== 'outside' ? namesIn(list) : []));
  }
  if (part.part === 'nat') return namesIn(part.services ?? 'any');
  if (part.part === 'balancer')
    return [part.clients ?? 'any', ...part.pools.map(({ members }) => members)].flatMap(namesIn);
  return part.part === 'group' || part.part === 'service' || part.part === 'exclusion' ? namesIn(part) : [];
}

/** What rules refer to by id. */
type Listed = Group | Service | Workload | Policy;

function isListed(part: Part): part is Listed {
  return part.part === 'group' || part.part === 'service' || part.part === 'workload' || part.part === 'policy';
}

/** `ids` and all that they lead to. A cycle does no harm. */
export function reachable(ids: readonly string[] = [], next: (id: string) => readonly string[] | undefined): string[] {
  const seen = new Set(ids);
  for (const id of seen) for (const other of next(id) ?? []) seen.add(other);
  return [...seen];
}

/** Turns the groups, services and workloads that rules name into sets. Each answer is worked out once. */
export class Catalog {
  readonly line: EndpointLine;
  readonly #parts: readonly Part[];
  /** In a patched catalog, only what the patch touches: `undefined` is a removal. */
  readonly #named = new Map<string, Part | undefined>();
  readonly #live: Catalog | undefined;
  /** The names whose meaning may differ from the live one. */
  #stale: ReadonlySet<string> = new Set();
  #users: Map<string, Part[]> | undefined;
  readonly #members = new Map<string, Bounds<Ranges>>();
  readonly #nesting = new Nesting((id) => this.#levelOf(id));
  readonly #endpoints = new Map<string, Bounds<Ranges>>();
  /** The same by the list itself, which a rule's stages and checks each ask for. That spares spelling it out again. */
  readonly #endpointsByList = new Map<EndpointList, Bounds<Ranges>>();
  readonly #services = new Map<string, Bounds<Box[]>>();

  constructor(line: EndpointLine, parts: readonly Part[], live?: Catalog) {
    this.line = line;
    this.#parts = parts;
    this.#live = live;
    for (const part of parts) if (isListed(part)) this.#named.set(nameOf(part), part);
  }

  /** This catalog after a patch, and the live parts whose meaning that may change. */
  patched({ removed, added }: ModelPatch): { catalog: Catalog; affected: Part[] } {
    const touched = [...removed, ...added].filter(isListed).map(nameOf);
    if (touched.length === 0) return { catalog: this, affected: [] };
    const catalog = new Catalog(this.line, added, this);
    for (const name of touched) if (!catalog.#named.has(name)) catalog.#named.set(name, undefined);
    const stale = reachable(touched, (name) => this.usersOf(name).filter(isListed).map(nameOf));
    catalog.#stale = new Set(stale);
    return { catalog, affected: unique(stale.flatMap((name) => this.usersOf(name))) };
  }

  /** The parts that list `name`, such as "workload vm-12". */
  usersOf(name: string): readonly Part[] {
    if (!this.#users) {
      this.#users = new Map();
      for (const part of this.#parts) for (const used of namesUsedBy(part)) append(this.#users, used, part);
    }
    return this.#users.get(name) ?? [];
  }

  find<Kind extends Listed['part']>(part: Kind, id: string): (Part & { part: Kind }) | undefined {
    const name = nameOf({ part, id });
    if (this.#live && !this.#named.has(name)) return this.#live.find(part, id);
    return this.#named.get(name) as (Part & { part: Kind }) | undefined;
  }

  endpoints(list: Endpoints): Bounds<Ranges> {
    if (list === 'any') return ANYONE;
    if (this.#live && !this.#touches(list)) return this.#live.endpoints(list);
    return cached(this.#endpointsByList, list, () => this.#endpointsIn(list));
  }

  #endpointsIn(list: Exclude<Endpoints, 'any'>): Bounds<Ranges> {
    return cached(this.#endpoints, JSON.stringify([list.groups, list.workloads, list.addresses, list.negated]), () => {
      const { sure, maybe, doubt } = this.line.shared.inBothViews(this.#flattened(list));
      if (!list.negated) return { sure, maybe, doubt };
      if (!doubt) return exactly(complement(sure));
      return { sure: complement(maybe), maybe: complement(sure), doubt: `not ${doubt}` };
    });
  }

  services(list: Rule['services']): Bounds<Box[]> {
    if (list === 'any') return ANY_SERVICE;
    if (this.#live && !this.#touches(list)) return this.#live.services(list);
    return cached(this.#services, JSON.stringify([list.services, list.traffic]), () => {
      const ids = reachable(list.services, (id) => this.find('service', id)?.services);
      const sides = [list, ...ids.map((id) => this.find('service', id))]
        .flatMap((one) => one?.traffic ?? [])
        .map(sidesOf);
      const sure = [...groupBy(sides, ({ sourcePort }) => sourcePort.join())]
        .map(([, same]) => box({ ...same[0], service: union(same.map(({ service }) => service)) }))
        .filter(isFilled);
      const open = ids.filter((id) => !this.find('service', id) || this.find('service', id)?.bound);
      return open.length === 0 ? exactly(sure) : { sure, maybe: ANY_SERVICE.maybe, doubt: open.sort().join() };
    });
  }

  #touches(list: Parameters<typeof namesIn>[0]): boolean {
    return namesIn(list).some((name) => this.#stale.has(name));
  }

  #levelOf(id: string): Level {
    if (this.#live && !this.#stale.has(`group ${id}`))
      return { members: this.#live.#nesting.membersOf(id), nested: [] };
    const group = this.find('group', id);
    const { sure, doubt } = this.#membersOf(id);
    return { members: doubt || group?.bound ? undefined : sure, nested: group?.groups ?? [] };
  }

  #flattened(list: EndpointList): Bounds<Ranges> {
    const exact = (list.groups ?? []).map((id) => this.#nesting.membersOf(id));
    if (exact.every((set) => set !== undefined)) return joined([this.#direct(list), ...exact.map(exactly)]);
    // Each unknown is named once, however it is nested, so that the same unknowns read the same on both sides of a patch.
    const nested = (id: string): readonly string[] | undefined => this.find('group', id)?.groups;
    const isExact = (id: string): boolean => this.find('group', id)?.bound !== 'at-most';
    const trusted = new Set(reachable(list.groups, (id) => (isExact(id) ? nested(id) : [])).filter(isExact));
    const groups = reachable(list.groups, nested).map((id) => {
      const members = this.#membersOf(id);
      return trusted.has(id) ? members : { sure: NOTHING, maybe: members.maybe, doubt: `some of ${id}` };
    });
    return joined([this.#direct(list), ...groups]);
  }

  /** Without those of its nested groups. */
  #membersOf(id: string): Bounds<Ranges> {
    if (this.#live && !this.#stale.has(`group ${id}`)) return this.#live.#membersOf(id);
    return cached(this.#members, id, () => {
      const group = this.find('group', id);
      if (!group) return unknown(`group ${id}`);
      return group.bound === 'at-least' ? joined([this.#direct(group), unknown(`group ${id}`)]) : this.#direct(group);
    });
  }

  #direct({ workloads = [], addresses = [] }: EndpointList): Bounds<Ranges> {
    if (workloads.length + addresses.length === 0) return NO_ONE;
    const settled: string[] = [];
    const others = addresses.map((text) => this.#address(text));
    for (const id of workloads) {
      const now = this.find('workload', id);
      const live = this.#live ? this.#live.find('workload', id) : now;
      if (!now && !live) others.push(unknown(`workload ${id}`));
      else if (now === live || (live && now?.addressesShared)) settled.push(id);
      else if (now) others.push(exactly(this.#readdressed(now, live)));
    }
    return joined([exactly(this.line.ofWorkloads(settled)), ...others]);
  }

  #address(text: string): Bounds<Ranges> {
    const set = this.line.ofAddress(text);
    return set ? exactly(set) : unknown(`address ${text}`);
  }

  /** The line knows only live workloads, so one that a patch adds or moves stands for whatever is at its addresses. */
  #readdressed(now: Workload, live: Workload | undefined): Ranges {
    const at = (addresses: readonly string[]): Ranges => union(addresses.map((text) => this.#address(text).sure));
    const hosts = this.line.ofWorkloads([now.id]);
    const gained = subtract(at(now.addresses), at(live?.addresses ?? []));
    return union([intersect(hosts, at(now.addresses)), subtract(hosts, this.line.addressed), gained]);
  }
}
