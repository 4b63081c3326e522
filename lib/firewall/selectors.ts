import { DriftwallError } from '../errors.ts';
import { listSome } from '../text.ts';
import { parseAddressRange } from './addresses.ts';
import type { FirewallEngine } from './engine.ts';
import type { Group, Traffic, Workload } from './model.ts';
import { parsePortRange } from './ports.ts';
import type { Bounds } from './ranges.ts';
import { overlaps, type Ranges, union } from './ranges.ts';
import { PROTOCOLS, WITH_PORTS, WITH_TYPES } from './service-line.ts';

// The words in which users name the ends and the service of a flow.

export const END_FORMS = 'group:NAME, vm:NAME, tag:SCOPE|TAG, an address, a CIDR, first-last, outside or any';
export const SERVICE_FORMS = 'tcp/22, tcp/1-1024, udp/53, icmp, icmp/8, ip/89 or any';

export type End = { kind: 'any' } | { kind: 'outside' } | { kind: 'address' | 'group' | 'vm' | 'tag'; name: string };

export function parseEnd(text: string): End | undefined {
  const [, kind, name] = /^\s*(group|vm|tag)\s*:\s*(.*\S)\s*$/is.exec(text) ?? [];
  if (kind && name) return { kind: kind.toLowerCase() as 'group' | 'vm' | 'tag', name };
  const word = text.trim().toLowerCase();
  if (word === 'any' || word === 'outside') return { kind: word };
  return parseAddressRange(text) && { kind: 'address', name: text.trim() };
}

function byte(text: string): number | undefined {
  return /^\d{1,3}$/.test(text) && Number(text) <= 255 ? Number(text) : undefined;
}

export function parseService(text: string): Traffic[] | undefined {
  const [name = '', ...details] = text
    .toLowerCase()
    .split('/')
    .map((word) => word.trim());
  const [detail = '', code] = details;
  if (name === 'any') return details.length === 0 ? [{ protocol: 'any' }] : undefined;
  if (name === 'ip')
    return details.length === 1 && byte(detail) !== undefined ? [{ protocol: Number(detail) }] : undefined;
  const protocol = Object.entries(PROTOCOLS).find(([known]) => known === name)?.[1];
  if (protocol === undefined) return undefined;
  if (details.length === 0 || (details.length === 1 && detail === 'any')) {
    return (name === 'icmp' ? WITH_TYPES : [protocol]).map((one) => ({ protocol: one }));
  }
  if (WITH_TYPES.includes(protocol) && details.length <= 2 && details.every((one) => byte(one) !== undefined)) {
    return [{ protocol, icmpType: Number(detail), icmpCode: code === undefined ? undefined : Number(code) }];
  }
  const ports = detail.split(',').map(parsePortRange);
  const isValid =
    WITH_PORTS.includes(protocol) && details.length === 1 && ports.every((range) => range && range[1] > 0);
  return isValid ? [{ protocol, ports: ports.filter((range) => range !== undefined) }] : undefined;
}

/** As in NSX's criteria, letter case does not count, and a scope or tag that is left out matches any. */
function hasTag({ tags = [] }: Workload, wanted: string): boolean {
  const halves = (text: string): string[] => {
    const [, scope = '', tag = ''] = /^(?:([^|]*)\|)?(.*)$/s.exec(text.toLowerCase()) ?? [];
    return [scope.trim(), tag.trim()];
  };
  const [scope, tag] = halves(wanted);
  return tags.map(halves).some(([ownScope, own]) => (!scope || scope === ownScope) && (!tag || tag === own));
}

/** The workloads with a tag; or the parts with this very name, or else this id, or else this name in another letter case. */
export function partsNamed(engine: FirewallEngine, kind: 'group' | 'vm' | 'tag', name: string): (Group | Workload)[] {
  if (kind === 'tag') return engine.partsOf('workload').filter((workload) => hasTag(workload, name));
  const parts = engine.partsOf(kind === 'vm' ? 'workload' : 'group');
  const tests = [
    (part: Group | Workload) => part.name === name,
    (part: Group | Workload) => part.id === name,
    (part: Group | Workload) => part.name.toLowerCase() === name.toLowerCase(),
  ];
  const named = tests.map((test) => parts.filter(test)).find((found) => found.length > 0) ?? [];
  // A platform may keep a group's uncertain members in a nested group of the same name.
  const nested = new Set(named.flatMap((part) => (part.part === 'group' ? (part.groups ?? []) : [])));
  return named.filter((part) => !(part.part === 'group' && part.bound === 'at-most' && nested.has(part.id)));
}

function idsNamed(engine: FirewallEngine, kind: 'group' | 'vm' | 'tag', name: string): string[] {
  const ids = partsNamed(engine, kind, name)
    .map(({ id }) => id)
    .sort();
  const noun = kind === 'group' ? 'group' : 'VM';
  if (ids.length === 0) {
    const lack = kind === 'tag' ? `has the tag ${name}. Check its spelling` : `is named ${name}. Check its name`;
    throw new DriftwallError(`No ${noun} ${lack} on the platform.`);
  }
  if (ids.length > 1 && kind !== 'tag') {
    throw new DriftwallError(
      `Several ${noun}s are named ${name}. Give the id of one in its place: ${listSome(ids, 5)}.`,
    );
  }
  return ids;
}

const WITHOUT_ADDRESS = {
  vm: (name: string) => `The VM ${name} has no known address. Power it on`,
  group: (name: string) => `The group ${name} has no member with a known address. Check its members`,
  tag: (name: string) => `No VM with the tag ${name} has a known address. Power one on`,
};

/** Throws unless the end stands for something with a known address: a question about nothing must not pass. */
export function resolveEnd(engine: FirewallEngine, end: End): Bounds<Ranges> {
  const { catalog } = engine;
  if (end.kind === 'any') return catalog.endpoints('any');
  if (end.kind === 'outside') return { sure: engine.world.outside, maybe: engine.world.outside, doubt: '' };
  if (end.kind === 'address') return catalog.endpoints({ addresses: [end.name] });
  const ids = idsNamed(engine, end.kind, end.name);
  const bounds = catalog.endpoints(end.kind === 'group' ? { groups: ids } : { workloads: ids });
  if (overlaps(bounds.maybe, union([catalog.line.addressed, catalog.line.bare]))) return bounds;
  throw new DriftwallError(`${WITHOUT_ADDRESS[end.kind](end.name)}, or give an address in its place.`);
}
