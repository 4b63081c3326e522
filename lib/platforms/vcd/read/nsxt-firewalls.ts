import * as z from 'zod';
import { append, unique } from '../../../collections.ts';
import { describeError } from '../../../errors.ts';
import { type Attributes, nounOf, type ObjectType } from '../../../estate/object-type.ts';
import { hasStatus } from '../../../http/failure.ts';
import { pick, textAt } from '../../../json.ts';
import { type Entity, entitySchema, type VcdClient } from '../client.ts';
import { inPath } from '../ids.ts';
import { subnetsOf } from '../types/network.ts';
import { distributedFirewall, edgeFirewall, edgeKeyIn, vdcGroupKeyIn } from '../types/nsxt-firewall.ts';
import { DEFAULT_RULE_PREFIX, rule, ruleKey } from '../types/rule.ts';
import { edgeRulesPath, type Lists } from './lists.ts';
import { addListed, isRefusal, type Reader } from './reader.ts';
import { readRuleTargets } from './rule-targets.ts';

interface Contents {
  enabled: boolean;
  rules: Entity[];
}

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
  read(client: VcdClient, key: string, isInState: boolean): Promise<Contents | undefined>;
}

/** `dependsOnVms`: a verdict turns on the addresses of VMs. */
export async function readNsxtFirewalls(reader: Reader, lists: Lists): Promise<{ dependsOnVms: boolean }> {
  const isNsxt = (key: string): boolean => !lists.legacyEdges.has(key);
  const keysIn = (keyOf: (attributes: Attributes) => string | undefined, ...types: string[]): Set<string> =>
    new Set(
      reader
        .managed(...types)
        .filter(reader.isInOrg)
        .flatMap((attributes) => keyOf(attributes) ?? []),
    );

  const [edges, distributed] = await Promise.all([
    readKind(reader, {
      type: edgeFirewall,
      listed: lists.jsonEdges && new Map([...lists.jsonEdges].filter(([key]) => isNsxt(key))),
      inState: keysIn(edgeKeyIn, 'vcd_nsxt_firewall'),
      referenced: new Map([
        ...[...lists.edges].filter(([key]) => isNsxt(key)).map(([key, { '@name': name }]) => [key, { name }] as const),
        ...referencesOfNetworks(lists, 'connection.routerRef', isNsxt),
      ]),
      subnets: routedSubnets(lists),
      read: readEdge,
    }),
    readKind(reader, {
      type: distributedFirewall,
      listed: lists.vdcGroups,
      inState: keysIn(vdcGroupKeyIn, 'vcd_nsxt_distributed_firewall', 'vcd_nsxt_distributed_firewall_rule'),
      referenced: referencesOfNetworks(lists, 'ownerRef', (key) => key.includes(':vdcGroup:')),
      read: readDistributed,
    }),
  ]);
  const rules = [...edges.values(), ...distributed.values()].flat();
  const { hasDynamicGroups } = await readRuleTargets(reader, [...edges.keys(), ...distributed.keys()], rules);
  return { dependsOnVms: hasDynamicGroups || distributed.size > 0 };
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

/** The rules of each firewall that was read. */
async function readKind(reader: Reader, kind: Kind): Promise<Map<string, Entity[]>> {
  const keys = unique([...(kind.listed ?? kind.referenced).keys(), ...kind.inState]);
  const read = await Promise.all(keys.map(async (key) => [key, await readFirewall(reader, kind, key)] as const));
  return new Map(read.flatMap(([key, rules]) => (rules ? [[key, rules]] : [])));
}

async function readFirewall(reader: Reader, kind: Kind, key: string): Promise<Entity[] | undefined> {
  const { type, listed, inState } = kind;
  const entity = listed?.get(key) ?? kind.referenced.get(key);
  const name = textAt(entity, 'name') || key;
  let contents: Contents | undefined;
  try {
    contents = await kind.read(reader.client, key, inState.has(key));
  } catch (error) {
    const message = `Could not read ${nounOf(type)} ${name}: ${describeError(error)}`;
    const isGone = isRefusal(error) && listed?.has(key) === false;
    if (isRefusal(error) && !listed && !inState.has(key)) reader.snapshot.warnings.push(message);
    else if (!isGone) reader.snapshot.couldNotRead({ types: [type], key }, message);
  }
  if (!contents) return undefined;

  const parent = { type: type.name, key };
  const isBuiltIn = ({ section, name }: Entity): boolean => section !== 'user' || name.startsWith(DEFAULT_RULE_PREFIX);
  for (const [position, item] of contents.rules.entries()) {
    const identity = { key: ruleKey(key, item.id), id: item.id, name: item.name, builtIn: isBuiltIn(item) };
    const action = item.actionValue || item.action || 'not given';
    addListed(reader, rule, { ...item, action }, { ...identity, parent, position });
  }
  const raw = { ...entity, routed_subnets: kind.subnets?.get(key), enabled: contents.enabled };
  reader.snapshot.add(type, raw, { key, name });
  return contents.rules;
}

const rulesSchema = z.array(entitySchema).nullish();
const edgeRulesSchema = z
  .object({ systemRules: rulesSchema, userDefinedRules: rulesSchema, defaultRules: rulesSchema })
  .refine((lists) => Object.values(lists).some((list) => list !== undefined));

function inSection(section: string, rules: Entity[] | null | undefined): Entity[] {
  return (rules ?? []).map((item) => ({ ...item, section }));
}

async function readEdge(client: VcdClient, key: string): Promise<Contents> {
  const { systemRules, userDefinedRules, defaultRules } = await client.json(edgeRulesPath(key), edgeRulesSchema);
  const rules = [
    inSection('system', systemRules),
    inSection('user', userDefinedRules),
    inSection('default', defaultRules),
  ];
  return { enabled: true, rules: rules.flat() };
}

const policiesSchema = z.object({
  enabled: z.boolean(),
  defaultPolicy: z.object({ enabled: z.boolean().nullish() }).nullish(),
});

async function readDistributed(client: VcdClient, key: string, isInState: boolean): Promise<Contents | undefined> {
  const path = `vdcGroups/${inPath(key)}/dfwPolicies`;
  const { enabled, defaultPolicy } = await client.json(path, policiesSchema);
  if (!enabled && !isInState) return undefined;
  const rules = await client.list(`${path}/default/rules`).catch((error: unknown) => {
    // Switching the firewall off deletes its policy.
    if (!enabled && hasStatus(error, 400, 403, 404)) return [];
    throw error;
  });
  return { enabled: enabled && defaultPolicy?.enabled === true, rules: inSection('user', rules) };
}
