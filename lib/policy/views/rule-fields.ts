import type { Value } from '../../estate/form.ts';
import { type DescribedRule, describeTraffic } from '../../firewall/describe.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { Endpoints, Rule } from '../../firewall/model.ts';
import type { Bounds } from '../../firewall/ranges.ts';
import { contains, intersect, overlaps, type Ranges, union } from '../../firewall/ranges.ts';
import { END_FORMS, parseEnd, parseService, SERVICE_FORMS } from '../../firewall/selectors.ts';
import { REAL_SERVICES, TCP_AND_UDP } from '../../firewall/service-line.ts';
import { listSome } from '../../text.ts';
import { type Cure, cureOfCategory, cureOfName, cureOfTag } from './rule-spellings.ts';
import { MAYBE, type Scene, type ViewField, type ViewMethod } from './view.ts';

export interface RuleInScene extends DescribedRule {
  scene: Scene;
  engine: FirewallEngine;
  isOnGateway: boolean;
  /** What a method's argument stands for. It throws when that is nothing. */
  resolve(end: string): Bounds<Ranges>;
}

type Answer = boolean | typeof MAYBE;

interface RuleField extends ViewField {
  meaning: string;
  read(seen: RuleInScene): Value | Answer | undefined;
}

interface RuleMethod extends ViewMethod {
  meaning: string;
  ask(seen: RuleInScene, argument: string): Answer;
}

function field(sample: Value, meaning: string, read: RuleField['read']): RuleField {
  return { sample, meaning, read };
}

function choice(values: readonly string[], meaning: string, read: RuleField['read']): RuleField {
  const cureFor: Cure = (text) => (values.includes(text) ? undefined : `Its values are ${listSome(values)}.`);
  return { sample: '', values, cureFor, meaning, read };
}

function texts(cureFor: Cure, meaning: string, read: RuleField['read']): RuleField {
  return { sample: [], item: () => ({ sample: '', cureFor }), meaning, read };
}

function endNames({ catalog }: FirewallEngine, list: Endpoints): string[] {
  if (list === 'any') return [list];
  const { groups = [], workloads = [], addresses = [] } = list;
  return [
    ...groups.map((id) => catalog.find('group', id)?.name ?? id),
    ...workloads.map((id) => catalog.find('workload', id)?.name ?? id),
    ...addresses,
  ];
}

function serviceNames({ catalog }: FirewallEngine, list: Rule['services']): string[] {
  if (list === 'any') return [list];
  const { services = [], traffic = [] } = list;
  return [...services.map((id) => catalog.find('service', id)?.name ?? id), ...traffic.map(describeTraffic)];
}

function isNegated(list: Endpoints): boolean {
  return list !== 'any' && !!list.negated;
}

function isAnyone({ catalog }: FirewallEngine, list: Endpoints): boolean {
  const holdsAll = (all: string): boolean =>
    contains(catalog.endpoints(list).sure, catalog.endpoints({ addresses: [all] }).sure);
  // "All but an IPv4 network" holds all of IPv6, and is not what people mean by any.
  return list === 'any' || holdsAll('0.0.0.0/0') || (!list.negated && holdsAll('::/0'));
}

function servicesOf({ catalog }: FirewallEngine, list: Rule['services']): Omit<Bounds<Ranges>, 'doubt'> {
  const { sure, maybe } = catalog.services(list);
  return { sure: union(sure.map(({ service }) => service)), maybe: union(maybe.map(({ service }) => service)) };
}

/** A layer-2 rule opens no address or port by itself. */
function meets(rule: Rule, own: Omit<Bounds<Ranges>, 'doubt'>, asked: Omit<Bounds<Ranges>, 'doubt'>): Answer {
  if (rule.ethernet || !overlaps(own.maybe, asked.maybe)) return false;
  return overlaps(own.sure, asked.sure) || MAYBE;
}

function meetsEnd({ rule, engine: { catalog } }: RuleInScene, list: Endpoints, asked: Bounds<Ranges>): Answer {
  const inFamily = (set: Ranges): Ranges => (rule.family ? intersect(set, catalog.line.family[rule.family]) : set);
  return meets(rule, catalog.endpoints(list), { sure: inFamily(asked.sure), maybe: inFamily(asked.maybe) });
}

function meetsOutside(seen: RuleInScene, list: Endpoints): Answer {
  const { outside, routable } = seen.engine.catalog.line;
  const reachable = intersect(outside, routable);
  return meetsEnd(seen, list, { sure: reachable, maybe: reachable, doubt: '' });
}

const EVERY_PORT = intersect(TCP_AND_UDP, REAL_SERVICES[4]);

export const RULE_FIELDS = new Map<string, RuleField>(
  Object.entries({
    name: field('', 'Its name', ({ rule }) => rule.name),
    id: field('', "The platform's id for it", ({ rule }) => rule.id),
    description: field('', 'Empty when it has none', ({ rule }) => rule.description ?? ''),
    notes: field('', 'Its notes. Empty when it has none', ({ rule }) => rule.notes ?? ''),
    tags: texts(cureOfTag, 'Its own tags, each as `scope|tag`', ({ rule }) => [...(rule.tags ?? [])]),
    category: {
      ...field(
        '',
        "Its policy's category on NSX-T, such as `Emergency`. Empty where there is none",
        ({ rule }) => rule.category ?? '',
      ),
      cureFor: cureOfCategory,
    },
    action: choice(['allow', 'deny', 'jump'], 'Drop and reject are both `deny`', ({ rule }) => rule.action),
    enabled: field(false, 'It is switched on', ({ rule }) => rule.enabled),
    logged: field(false, 'It logs what it matches', ({ rule }) => rule.logged),
    direction: choice(['in', 'out', 'both'], 'Where it is enforced', ({ rule }) => rule.direction),
    policy: field('', 'The name of its policy or section', ({ policy }) => policy),
    firewall: field('', 'The name of its firewall or gateway', ({ firewall }) => firewall),
    on_gateway: field(false, "It is a gateway's rule, not a distributed one", ({ isOnGateway }) => isOnGateway),
    position: field(0, 'Its place in its firewall, counted from 1', ({ position }) => position),
    sources: texts(cureOfName, 'Names of groups and VMs, and addresses; or `["any"]`', ({ engine, rule }) =>
      endNames(engine, rule.sources),
    ),
    destinations: texts(cureOfName, 'As `sources`', ({ engine, rule }) => endNames(engine, rule.destinations)),
    applied_to: texts(cureOfName, 'As `sources`. The scope of its policy counts', ({ engine, rule }) =>
      endNames(engine, rule.appliesTo),
    ),
    services: texts(cureOfName, 'Names of services, and ports such as `tcp/22`; or `["any"]`', ({ engine, rule }) =>
      serviceNames(engine, rule.services),
    ),
    sources_negated: field(false, 'It matches all but its `sources`', ({ rule }) => isNegated(rule.sources)),
    destinations_negated: field(false, 'It matches all but its `destinations`', ({ rule }) =>
      isNegated(rule.destinations),
    ),
    any_source: field(false, 'Its sources are any, or add up to `0.0.0.0/0` or `::/0`', ({ engine, rule }) =>
      isAnyone(engine, rule.sources),
    ),
    any_destination: field(false, 'The same for its destinations', ({ engine, rule }) =>
      isAnyone(engine, rule.destinations),
    ),
    any_service: field(false, 'Its services are any, or hold every TCP and UDP port', ({ engine, rule }) =>
      contains(servicesOf(engine, rule.services).sure, EVERY_PORT),
    ),
    from_outside: field(false, 'Its sources hold a routable address that is not `internal`', (seen) =>
      meetsOutside(seen, seen.rule.sources),
    ),
    to_outside: field(false, 'The same for its destinations', (seen) => meetsOutside(seen, seen.rule.destinations)),
    conditions: texts(
      () => undefined,
      'What else must hold, such as `context profile tls`',
      ({ rule }) => rule.conditions ?? [],
    ),
    layer2: field(false, 'It is an Ethernet rule', ({ rule }) => !!rule.ethernet),
    is_default: field(false, "It is the firewall's own last rule", ({ rule }) => rule.role === 'default'),
    built_in: field(
      false,
      'The platform installed it, as it does default and DHCP rules',
      ({ rule, scene }) => !!(rule.role || (rule.origin && scene.estate.at(rule.origin)?.builtIn)),
    ),
    managed: field(false, 'A Terraform state holds it', ({ rule, scene }) =>
      rule.origin ? scene.isManaged(rule.origin) : false,
    ),
  }),
);

const END = { takes: END_FORMS, accepts: (text: string): boolean => !!parseEnd(text) };

export const RULE_METHODS = new Map<string, RuleMethod>(
  Object.entries({
    matchesSource: {
      ...END,
      meaning: 'Its sources hold some of this',
      ask: (seen, end) => meetsEnd(seen, seen.rule.sources, seen.resolve(end)),
    },
    matchesDestination: {
      ...END,
      meaning: 'Its destinations hold some of this',
      ask: (seen, end) => meetsEnd(seen, seen.rule.destinations, seen.resolve(end)),
    },
    matchesService: {
      takes: SERVICE_FORMS,
      accepts: (text) => !!parseService(text),
      meaning: 'Its services hold some of this',
      ask: ({ rule, engine }, service) =>
        meets(rule, servicesOf(engine, rule.services), servicesOf(engine, { traffic: parseService(service) })),
    },
  } satisfies Record<string, RuleMethod>),
);
