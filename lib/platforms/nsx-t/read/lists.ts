import { asList } from '../../../estate/codecs.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { ifThere, NOT_OFFERED, type NsxClient } from '../client.ts';
import { GLOBAL, LOCAL, policyUrl } from '../paths.ts';
import { CONFIGURATION, typesOf } from './kinds.ts';
import { COLLECTIONS, type Kind, type Node, nodesOf } from './nodes.ts';

const NAT_SECTIONS = ['USER', 'NAT64', 'DEFAULT', 'INTERNAL'];

const IN_DOMAINS = ['Group', 'SecurityPolicy', 'GatewayPolicy', 'Rule'];
const IN_GATEWAYS = ['PolicyNatRule', 'StaticRoutes', 'Segment'];

/** What else a failed list leaves unknown. */
const BELOW: Partial<Record<Kind, string[]>> = {
  Domain: IN_DOMAINS,
  SecurityPolicy: ['Rule'],
  GatewayPolicy: ['Rule'],
  Tier0: IN_GATEWAYS,
  Tier1: IN_GATEWAYS,
};

/** Reads a space list by list, for when its tree cannot be had. It costs a request per policy. */
export class ListReader {
  readonly #client: NsxClient;
  readonly #snapshot: Snapshot;
  readonly #space: string;
  readonly #found: Node[][] = [];

  constructor(client: NsxClient, snapshot: Snapshot, space: string) {
    this.#client = client;
    this.#snapshot = snapshot;
    this.#space = space;
  }

  async read(): Promise<Node[]> {
    const space = this.#space;
    const domains = await this.#list('Domain', space, space === GLOBAL ? NOT_OFFERED : undefined);
    if (!domains && space !== LOCAL) return [];
    // A manager outside a federation has no global space. A project has its domain even if it does not list it.
    if (domains?.length === 0 && space === GLOBAL) return [];
    if (domains?.length === 0) domains.push(`${space}/domains/default`);
    await Promise.all([
      ...(domains ?? []).map((domain) => this.#readDomain(domain)),
      ...(['Service', 'PolicyContextProfile', 'Segment', 'DhcpRelayConfig'] as const).map((kind) =>
        this.#list(kind, space),
      ),
      this.#readGateways('Tier0'),
      this.#readGateways('Tier1'),
    ]);
    return this.#found.flat();
  }

  async #readDomain(domain: string): Promise<void> {
    const readPolicies = async (kind: Kind): Promise<unknown> =>
      Promise.all(((await this.#list(kind, domain)) ?? []).map((policy) => this.#readRules(policy)));
    await Promise.all([this.#list('Group', domain), readPolicies('SecurityPolicy'), readPolicies('GatewayPolicy')]);
  }

  async #readRules(policy: string): Promise<void> {
    await this.#snapshot.attempt(`the rules of ${policy}`, { types: typesOf('Rule'), under: policy }, async () => {
      const { rules, rule_count } = await this.#client.object(policy);
      const isWhole = asList(rules).length >= Number(rule_count ?? (rules ? 0 : 1));
      const whole = isWhole ? undefined : await ifThere(this.#client.list(policyUrl(`${policy}/rules`)));
      this.#found.push(nodesOf('Rule', policy, whole ?? asList(rules)));
    });
  }

  async #readGateways(kind: 'Tier0' | 'Tier1'): Promise<void> {
    const gateways = (await this.#list(kind, this.#space)) ?? [];
    await Promise.all(
      gateways.flatMap((gateway) => [
        this.#list('StaticRoutes', gateway),
        kind === 'Tier1' && this.#list('Segment', gateway, [404]),
        ...NAT_SECTIONS.map((section) =>
          this.#list('PolicyNatRule', `${gateway}/nat/${section}`, section === 'USER' ? [404] : NOT_OFFERED),
        ),
      ]),
    );
  }

  /** The paths in a list, or nothing if it could not be read. Other spaces lack some of the manager's own lists. */
  #list(kind: Kind, parent: string, ifAbsent = this.#space === LOCAL ? [] : [404]): Promise<string[] | undefined> {
    const path = `${parent}/${COLLECTIONS[kind]}`;
    const scope =
      kind === 'Domain' && parent !== LOCAL
        ? { types: typesOf(...CONFIGURATION.keys()), under: parent }
        : { types: typesOf(kind, ...(BELOW[kind] ?? [])), under: path };
    return this.#snapshot.attempt(path, scope, async () => {
      const nodes = nodesOf(kind, parent, (await ifThere(this.#client.list(policyUrl(path)), ifAbsent)) ?? []);
      this.#found.push(nodes);
      return nodes.flatMap((node) => node.path ?? []);
    });
  }
}
