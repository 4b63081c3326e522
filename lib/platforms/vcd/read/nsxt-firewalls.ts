import { append, unique } from '../../../collections.ts';
import { flag } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, nounOf, type ObjectType } from '../../../estate/object-type.ts';
import { pick, textAt } from '../../../json.ts';
import { type Entity, entitySchema } from '../client.ts';
import { isVdcGroup } from '../ids.ts';
import { subnetsOf } from '../types/network.ts';
import {
  distributedFirewall,
  edgeFirewall,
  edgeKeyIn,
  isDistributedOnly,
  vdcGroupKeyIn,
} from '../types/nsxt-firewall.ts';
import { isDefaultRule, rule, ruleKey } from '../types/rule.ts';
import type { Lists } from './lists.ts';
import { readNatRules } from './nat-rules.ts';
import { type Contents, readDistributedRules, readEdgeRules } from './nsxt-rules.ts';
import { addListed, type Reader, readById } from './reader.ts';
import { readRuleTargets } from './rule-targets.ts';
import { readVirtualServices } from './virtual-services.ts';

/** One kind of NSX-T firewall, and the three ways to learn that one exists. */
interface Kind {
  type: ObjectType;
  listed?: Map<string, Entity>;
  inState: Set<string>;
  /** What networks and queries refer to, for when the list cannot be read. */
  referenced: Map<string, Attributes>;
  /** Those behind each firewall. */
  subnets?: Map<string, string[]>;
  /** `undefined` when it was never switched on. */
  read(key: string, entity: Attributes | undefined): Promise<Contents | undefined>;
}

/** Reads the NSX-T firewalls and all that gives their rules meaning. Says whether there is any. */
export async function readNsxtFirewalls(reader: Reader, lists: Lists): Promise<boolean> {
  const isNsxt = (key: string): boolean => !lists.legacyEdges.has(key);
  const keysIn = (keyOf: (attributes: Attributes) => string | undefined, ...types: string[]): Set<string> =>
    new Set(
      reader
        .managed(...types)
        .filter(reader.isInOrg)
        .flatMap((attributes) => keyOf(attributes) ?? []),
    );

  const switchedOn = reader.managed('vcd_vdc_group').filter((group) => flag.safeParse(group.dfw_enabled).data);
  const wanted = new Set([
    ...keysIn(vdcGroupKeyIn, 'vcd_nsxt_distributed_firewall', 'vcd_nsxt_distributed_firewall_rule'),
    ...switchedOn.filter(reader.isInOrg).flatMap((group) => vdcGroupKeyIn(group) ?? []),
  ]);

  const [edges, distributed] = await Promise.all([
    readKind(reader, {
      type: edgeFirewall,
      listed: lists.jsonEdges && new Map([...lists.jsonEdges].filter(([key]) => isNsxt(key))),
      inState: keysIn(
        edgeKeyIn,
        'vcd_nsxt_firewall',
        'vcd_nsxt_nat_rule',
        'vcd_nsxt_ip_set',
        'vcd_nsxt_security_group',
      ),
      referenced: new Map([
        ...[...lists.edges].filter(([key]) => isNsxt(key)).map(([key, { '@name': name }]) => [key, { name }] as const),
        ...referencesOfNetworks(lists, 'connection.routerRef', isNsxt),
      ]),
      subnets: routedSubnets(lists),
      read: async (key, edge) =>
        isDistributedOnly(edge)
          ? { enabled: false, rules: [] }
          : readEdgeRules(reader, key, textAt(edge, 'name') || key),
    }),
    readKind(reader, {
      type: distributedFirewall,
      listed: lists.vdcGroups,
      inState: new Set([...wanted, ...keysIn(vdcGroupKeyIn, 'vcd_nsxt_dynamic_security_group')]),
      referenced: referencesOfNetworks(lists, 'ownerRef', isVdcGroup),
      read: (key) => readDistributedRules(reader.client, key, wanted.has(key)),
    }),
  ]);
  const natEdges = keysIn(edgeKeyIn, 'vcd_nsxt_nat_rule');
  const serving = edges.flatMap(({ live }) => (live && !live.form.distributed_only ? live : []));
  const [natRules] = await Promise.all([
    Promise.all(serving.map((edge) => readNatRules(reader, edge, natEdges.has(edge.key)))),
    ...serving.map((edge) => readVirtualServices(reader, edge)),
  ]);
  const found = [...edges, ...distributed];
  const owners = found.map(({ key }) => key);
  await readRuleTargets(reader, owners, [...found.flatMap(({ rules }) => rules), ...natRules.flat()]);
  return found.some(({ live }) => live);
}

function referencesOfNetworks(
  { jsonNetworks }: Lists,
  path: string,
  keep: (key: string) => boolean,
): Map<string, Attributes> {
  const references = [...(jsonNetworks?.values() ?? [])].flatMap(
    (network) => entitySchema.safeParse(pick(network, path)).data ?? [],
  );
  return new Map(references.filter(({ id }) => keep(id)).map((reference) => [reference.id, reference]));
}

function routedSubnets({ jsonNetworks }: Lists): Map<string, string[]> {
  const byEdge = new Map<string, string[]>();
  for (const json of jsonNetworks?.values() ?? []) {
    for (const subnet of subnetsOf({ json })) append(byEdge, textAt(json, 'connection.routerRef.id'), subnet);
  }
  return byEdge;
}

/** An edge gateway or VDC group that is not known to be gone. */
interface Owner {
  key: string;
  /** Its firewall, if it has one that could be read. */
  live?: LiveObject;
  rules: Entity[];
}

async function readKind(reader: Reader, kind: Kind): Promise<Owner[]> {
  const keys = unique([...(kind.listed ?? kind.referenced).keys(), ...kind.inState]);
  return (await Promise.all(keys.map((key) => readFirewall(reader, kind, key)))).flat();
}

async function readFirewall(reader: Reader, kind: Kind, key: string): Promise<Owner | []> {
  const { type, listed, inState } = kind;
  const entity = listed?.get(key) ?? kind.referenced.get(key);
  const name = textAt(entity, 'name') || key;
  const isUnheardOf = listed?.has(key) === false;
  const lead = { type, key, what: `${nounOf(type)} ${name}`, isNeeded: !!listed || inState.has(key), isUnheardOf };
  const contents = await readById(reader, lead, () => kind.read(key, entity));
  if (!contents) return isUnheardOf ? [] : { key, rules: [] };

  const parent = { type: type.name, key };
  for (const [position, item] of contents.rules.entries()) {
    const identity = { key: ruleKey(key, item.id), id: item.id, name: item.name, parent, position };
    const raw = { ...item, action: item.actionValue || item.action || 'not given' };
    const live = addListed(reader, rule, raw, identity);
    if (live) live.builtIn = live.form.section === 'system' || isDefaultRule(live.form);
  }
  const raw = { ...entity, routed_subnets: kind.subnets?.get(key), enabled: contents.enabled };
  return { key, live: reader.snapshot.add(type, raw, { key, name }), rules: contents.rules };
}
