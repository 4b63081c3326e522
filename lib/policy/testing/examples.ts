import { unique } from '../../collections.ts';
import { PRIVATE_RANGES } from '../../config/schema.ts';
import type { YamlPath } from '../../config/yaml-file.ts';
import { LiveEstate } from '../../estate/estate.ts';
import { FirewallEngine } from '../../firewall/engine.ts';
import type { EndpointList, Endpoints, Part, Rule } from '../../firewall/model.ts';
import { parseEnd, parseService } from '../../firewall/selectors.ts';
import { nearest } from '../nearest.ts';
import type { Scene } from '../views/view.ts';
import type { ExampleFirewall } from './schema.ts';

/** Makes the error for a key of one test. */
export type Fault = (path: YamlPath, message: string) => Error;

const FIREWALL = 'firewall';

function endpointsOf(texts: readonly string[], { groups, vms }: ExampleFirewall, fault: Fault): Endpoints {
  const ends = texts.flatMap((text) => parseEnd(text) ?? []);
  const unfit = ends.find(({ kind }) => kind === 'tag' || kind === 'outside');
  if (unfit)
    throw fault(
      [],
      `an example rule cannot name ${unfit.kind === 'tag' ? 'a tag' : 'outside'}. Give a group or addresses.`,
    );
  const named = (kind: 'group' | 'vm' | 'address', declared?: object): string[] =>
    ends.flatMap((end) => {
      if (end.kind !== kind) return [];
      if (!declared || Object.hasOwn(declared, end.name)) return end.name;
      throw fault([], `this example has no ${kind} ${end.name}. ${nearest(end.name, Object.keys(declared))}`);
    });
  const list = { groups: named('group', groups), workloads: named('vm', vms), addresses: named('address') };
  return ends.some(({ kind }) => kind === 'any') ? 'any' : list;
}

function rulesOf(example: ExampleFirewall, fault: Fault): Rule[] {
  const rules = example.rules.map(({ from, to, applied_to, service, managed, ...rule }, index): Rule => {
    const ends = (key: string, texts: readonly string[]): Endpoints =>
      endpointsOf(texts, example, (_, message) => fault(['rules', index, key], message));
    const traffic = service.flatMap((text) => parseService(text) ?? []);
    return {
      ...rule,
      ...ruleAt(index),
      sources: ends('from', from),
      destinations: ends('to', to),
      appliesTo: ends('applied_to', applied_to),
      services: traffic.some(({ protocol }) => protocol === 'any') ? 'any' : { traffic },
    };
  });
  if (!example.default) return rules;
  const everything = { sources: 'any', destinations: 'any', appliesTo: 'any', services: 'any' } as const;
  const last = { name: 'default', policy: 'default', role: 'default', direction: 'both' } as const;
  return [
    ...rules,
    { ...ruleAt(rules.length), ...everything, ...last, action: example.default, enabled: true, logged: false },
  ];
}

function ruleAt(index: number): Pick<Rule, 'part' | 'id' | 'firewall' | 'order' | 'origin'> {
  const id = `${index}`;
  return { part: 'rule', id, firewall: FIREWALL, order: [0, index, 0], origin: { type: 'firewall-rule', key: id } };
}

/** A distributed firewall around the example's VMs or, if it lists none, around every internal address. */
export function firewallScene(example: ExampleFirewall, fault: Fault): Scene & { firewall: FirewallEngine } {
  const rules = rulesOf(example, fault);
  const membersOf = (name: string, texts: readonly string[]): EndpointList => {
    const members = endpointsOf(texts, example, (_, message) => fault(['groups', name], message));
    return members === 'any' ? { addresses: ['0.0.0.0/0', '::/0'] } : members;
  };
  const vms = Object.entries(example.vms);
  const unlistedWorkloads = vms.length === 0;
  const model: Part[] = [
    { part: 'firewall', id: FIREWALL, name: 'example', kind: 'distributed', enabled: true, unlistedWorkloads },
    ...vms.map(([id, addresses]): Part => ({ part: 'workload', id, name: id, addresses })),
    ...Object.entries(example.groups).map(
      ([id, texts]): Part => ({ part: 'group', id, name: id, ...membersOf(id, texts) }),
    ),
    ...unique(rules.map(({ policy }) => policy)).map(
      (id): Part => ({ part: 'policy', id, name: id, appliesTo: 'any' }),
    ),
    ...rules,
  ];
  return {
    estate: new LiveEstate(rules.map(({ id, name }) => ({ type: 'firewall-rule', key: id, id, name, form: {} }))),
    types: [],
    firewall: new FirewallEngine(model, { internal: example.internal ?? PRIVATE_RANGES }),
    isManaged: ({ key }) => example.rules[Number(key)]?.managed ?? false,
  };
}
