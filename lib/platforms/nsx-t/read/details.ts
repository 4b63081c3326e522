import { append } from '../../../collections.ts';
import type { ReadContext } from '../../../contract/platform.ts';
import { asList } from '../../../estate/codecs.ts';
import { type Attributes, pick } from '../../../estate/object-type.ts';
import type { Scope } from '../../../estate/snapshot.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { ifThere, type NsxClient } from '../client.ts';
import { collectionOf, parentOf, policyUrl } from '../paths.ts';
import { recordsIn } from '../types/common.ts';
import { segmentPort } from '../types/segment-port.ts';
import { typesOf } from './kinds.ts';
import { COLLECTIONS, type Kind, type Node, nodesOf } from './nodes.ts';
import { readTree } from './tree.ts';

const BINDINGS = {
  security_profile: 'SegmentSecurityProfileBindingMap',
  discovery_profile: 'SegmentDiscoveryProfileBindingMap',
  qos_profile: 'SegmentQoSProfileBindingMap',
} as const;

const HOLDERS = ['Segment', 'Tier0', 'Tier1'];

const KINDS = [
  ...Object.values(BINDINGS),
  'SegmentPort',
  'LocaleServices',
  'BgpRoutingConfig',
  'SpoofGuardProfile',
  'IPDiscoveryProfile',
  'FloodProtectionProfile',
  'FloodProtectionProfileBindingMap',
];

/**
 * What hangs below segments and gateways, and the profiles that it names. A tree of its own keeps ports, which can be
 * many, from slowing the main one. Whatever state needs and that tree did not give is asked for by itself.
 */
export class Details {
  readonly nodes: Node[] = [];
  readonly #byPath = new Map<string, Attributes>();
  readonly #byHolder = new Map<string, Node[]>();
  readonly #kinds = new Set<string>();
  /** The spaces whose trees listed their ports. */
  readonly withPorts = new Set<string>();
  readonly #client: NsxClient;
  readonly #context: ReadContext;

  constructor(client: NsxClient, context: ReadContext) {
    this.#client = client;
    this.#context = context;
  }

  async readSpace(space: string): Promise<void> {
    const nodes = await readTree(this.#client, space, [...HOLDERS, ...KINDS]).catch(() => []);
    this.#take(nodes.filter(({ kind }) => !HOLDERS.includes(kind)));
    if (nodes.some(({ kind }) => kind === 'SegmentPort')) this.withPorts.add(space);
  }

  async readWhatStateNeeds(holders: ReadonlyMap<string | undefined, Node>): Promise<void> {
    const needs = new Map(this.#context.instances.flatMap(needsOf).map((need) => [need.join(), need]));
    await Promise.all(
      [...needs.values()].map(([path, kind]) => {
        const holder = holders.get(path);
        if (!holder) return undefined;
        const scope: Scope =
          kind === 'SegmentPort' ? { types: [segmentPort], under: path } : { types: typesOf(holder.kind), key: path };
        return this.#context.snapshot.attempt(`the settings of ${path}`, scope, () => this.#readBelow(path, kind));
      }),
    );
  }

  async #readBelow(holder: string, kind: Kind | 'BgpRoutingConfig'): Promise<void> {
    const listed = kind === 'BgpRoutingConfig' ? 'LocaleServices' : kind;
    if (this.#below(holder, listed).length === 0) {
      this.#take(nodesOf(listed, holder, await this.#client.list(policyUrl(`${holder}/${COLLECTIONS[listed]}`))));
    }
    const locale = this.#below(holder, listed).find(({ raw }) => raw.edge_cluster_path)?.path;
    if (!locale || this.#below(holder, kind).length > 0) return;
    const path = `${locale}/bgp`;
    this.#take([{ kind, path, raw: (await ifThere(this.#client.object(path))) ?? {} }]);
  }

  #take(nodes: readonly Node[]): void {
    for (const node of nodes) {
      this.nodes.push(node);
      this.#kinds.add(node.kind);
      if (!node.path) continue;
      this.#byPath.set(node.path, node.raw);
      const holder = node.kind.startsWith('Segment') ? collectionOf(collectionOf(node.path)) : parentOf(node.path)?.key;
      append(this.#byHolder, `${holder} ${node.kind}`, node);
    }
  }

  #below(holder: string, kind: string): Node[] {
    return this.#byHolder.get(`${holder} ${kind}`) ?? [];
  }

  /** A segment's or gateway's reply, with what its field table expects of its children. */
  joined({ kind, path = '', raw }: Node): Attributes {
    if (!HOLDERS.includes(kind)) return raw;
    return { ...raw, ...(kind === 'Segment' ? this.#ofSegment(path) : this.#ofGateway(path)) };
  }

  #ofGateway(path: string): Attributes {
    const flood = this.#below(path, 'FloodProtectionProfileBindingMap').map(({ raw }) => raw.profile_path);
    return {
      locale_service: this.#below(path, 'LocaleServices').map(({ raw }) => raw),
      bgp_config: this.#below(path, 'BgpRoutingConfig')[0]?.raw,
      // Every manager has built-in profiles, so a tree with none did not answer the question.
      flood_protection: this.#kinds.has('SpoofGuardProfile') || flood.length > 0 ? flood : undefined,
    };
  }

  #ofSegment(path: string): Attributes {
    const bound = Object.fromEntries(
      Object.entries(BINDINGS).map(([name, kind]) => [name, this.#below(path, kind)[0]?.raw]),
    );
    const profile = (named: unknown, builtIn: string): Attributes | undefined =>
      this.#byPath.get(String(named || builtIn));
    const guard = profile(bound.security_profile?.spoofguard_profile_path, DEFAULT_SPOOFGUARD);
    const discovery = profile(bound.discovery_profile?.ip_discovery_profile_path, DEFAULT_IP_DISCOVERY);
    return {
      ...bound,
      spoofguard_enforced: guard && Boolean(guard.address_binding_allowlist ?? guard.address_binding_whitelist),
      ip_discovery: discovery && ipDiscoveryOf(discovery),
    };
  }
}

const DEFAULT_SPOOFGUARD = '/infra/spoofguard-profiles/default-spoofguard-profile';
const DEFAULT_IP_DISCOVERY = '/infra/ip-discovery-profiles/default-ip-discovery-profile';

function ipDiscoveryOf(profile: Attributes): Attributes {
  return {
    trust_on_first_use: profile.tofu_enabled,
    duplicate_ip_detection: pick(profile, 'duplicate_ip_detection.duplicate_ip_detection_enabled'),
    arp_snooping: pick(profile, 'ip_v4_discovery_options.arp_snooping_config.arp_snooping_enabled'),
    arp_binding_limit: pick(profile, 'ip_v4_discovery_options.arp_snooping_config.arp_binding_limit'),
    dhcp_snooping: pick(profile, 'ip_v4_discovery_options.dhcp_snooping_enabled'),
    vmware_tools: pick(profile, 'ip_v4_discovery_options.vmtools_enabled'),
    dhcp_snooping_v6: pick(profile, 'ip_v6_discovery_options.dhcp_snooping_v6_enabled'),
    vmware_tools_v6: pick(profile, 'ip_v6_discovery_options.vmtools_v6_enabled'),
  };
}

type Need = [holder: string, kind: Kind | 'BgpRoutingConfig'];

function needsOf({ mode, type, attributes }: ResourceInstance): Need[] {
  if (mode !== 'managed') return [];
  const path = String(attributes.path);
  const has = (name: string): boolean => asList(attributes[name]).length > 0;
  if (type === 'nsxt_policy_vm_tags') {
    return recordsIn(attributes.port).map((port) => [String(port.segment_path), 'SegmentPort']);
  }
  if (type.endsWith('_segment')) {
    return Object.entries(BINDINGS).flatMap(([name, kind]): Need[] => (has(name) ? [[path, kind]] : []));
  }
  if (!type.endsWith('_gateway')) return [];
  if (has('bgp_config')) return [[path, 'BgpRoutingConfig']];
  return has('edge_cluster_path') || has('locale_service') ? [[path, 'LocaleServices']] : [];
}
