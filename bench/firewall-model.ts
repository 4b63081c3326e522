import type { Endpoints, Group, Part, Rule, Service, Workload } from '../lib/firewall/model.ts';

export interface Shape {
  rules: number;
  workloads: number;
  /** The share of sources and destinations that are `any` or a large group. */
  broad: number;
  byDefault: 'allow' | 'deny';
}

const SMALL_GROUP = 10;
const LARGE_GROUPS = 20;
const OUTSIDE_BLOCKS = 1000;
const SERVICES = 1000;
const RULES_PER_POLICY = 20;

function times<T>(count: number, make: (at: number) => T): T[] {
  return Array.from({ length: count }, (_, at) => make(at));
}

/** A seeded firewall. Groups are scattered over the addresses, so no two workloads are alike. */
export function generateModel({ rules, workloads, broad, byDefault }: Shape): Part[] {
  let state = 1;
  const random = (): number => {
    state = (state * 48_271) % 0x7fff_ffff;
    return state / 0x7fff_ffff;
  };
  const below = (limit: number): number => Math.floor(random() * limit);
  const smallGroups = Math.ceil(workloads / 5);

  const workload = (at: number): Workload => ({
    part: 'workload',
    id: `vm-${at}`,
    name: `vm-${at}`,
    addresses: [`10.${Math.floor(at / 50_000)}.${Math.floor(at / 200) % 250}.${(at % 200) + 10}`],
  });
  const group = (id: string, size: number): Group => ({
    part: 'group',
    id,
    name: id,
    workloads: times(size, () => `vm-${below(workloads)}`),
  });
  const service = (at: number): Service => {
    const port = 20 + at * 30;
    const traffic = [{ protocol: at % 5 === 0 ? 17 : 6, ports: [[port, port + below(3) * 10] as const] }];
    return { part: 'service', id: `service-${at}`, name: `service-${at}`, traffic };
  };
  const ends = (): Endpoints => {
    if (random() < broad) return random() < 0.5 ? 'any' : { groups: [`large-${below(LARGE_GROUPS)}`] };
    if (random() < 0.85) return { groups: times(1 + below(2), () => `small-${below(smallGroups)}`) };
    const block = below(OUTSIDE_BLOCKS);
    return { addresses: [`${64 + (block % 50)}.${Math.floor(block / 50)}.0.0/24`] };
  };
  const rule = (at: number): Rule => {
    const [sources, destinations] = [ends(), ends()];
    const policy = Math.floor(at / RULES_PER_POLICY);
    const isNarrow = sources !== 'any' && destinations !== 'any';
    return {
      part: 'rule',
      id: `rule-${at}`,
      name: `rule-${at}`,
      firewall: 'dfw',
      policy: `policy-${policy}`,
      order: [Math.floor((at * 4) / rules), policy, at],
      action: random() < 0.8 ? 'allow' : 'deny',
      enabled: true,
      logged: false,
      direction: random() < 0.8 ? 'both' : random() < 0.5 ? 'in' : 'out',
      sources,
      destinations,
      services:
        isNarrow && random() < 0.05 ? 'any' : { services: times(1 + below(3), () => `service-${below(SERVICES)}`) },
      appliesTo: random() < 0.3 ? destinations : 'any',
    };
  };
  const everything = {
    sources: 'any',
    destinations: 'any',
    services: 'any',
    appliesTo: 'any',
    direction: 'both',
  } as const;

  return [
    { part: 'firewall', id: 'dfw', name: 'dfw', kind: 'distributed', enabled: true },
    ...times(workloads, workload),
    ...times(smallGroups, (at) => group(`small-${at}`, SMALL_GROUP)),
    ...times(LARGE_GROUPS, (at) => group(`large-${at}`, Math.ceil(workloads / 4))),
    ...times(SERVICES, service),
    ...times(rules, rule),
    { ...rule(rules), ...everything, id: 'default', action: byDefault, role: 'default' },
  ];
}
