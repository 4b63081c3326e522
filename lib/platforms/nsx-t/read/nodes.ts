import type { Attributes } from '../../../estate/object-type.ts';
import { isRecord } from '../../../json.ts';

/** One object of the Policy API, whether the tree or a list gave it. */
export interface Node {
  /** NSX's name for its type, such as `Group`. */
  kind: string;
  /** Absent when the manager gave the object neither a path nor an id. */
  path?: string;
  raw: Attributes;
}

/** The list, below its parent, that holds each kind. */
export const COLLECTIONS = {
  Domain: 'domains',
  Group: 'groups',
  SecurityPolicy: 'security-policies',
  GatewayPolicy: 'gateway-policies',
  Rule: 'rules',
  Service: 'services',
  PolicyContextProfile: 'context-profiles',
  Segment: 'segments',
  Tier0: 'tier-0s',
  Tier1: 'tier-1s',
  PolicyNat: 'nat',
  PolicyNatRule: 'nat-rules',
  StaticRoutes: 'static-routes',
  DhcpRelayConfig: 'dhcp-relay-configs',
  SegmentPort: 'ports',
  LocaleServices: 'locale-services',
  SegmentSecurityProfileBindingMap: 'segment-security-profile-binding-maps',
  SegmentDiscoveryProfileBindingMap: 'segment-discovery-profile-binding-maps',
  SegmentQoSProfileBindingMap: 'segment-qos-profile-binding-maps',
} as const;

export type Kind = keyof typeof COLLECTIONS;

/** No node for an object that awaits deletion. */
export function nodesOf(kind: string, parent: string | undefined, items: readonly unknown[]): Node[] {
  return items.flatMap((item) => {
    const raw = isRecord(item) ? item : {};
    if (raw.marked_for_delete === true) return [];
    if (typeof raw.path === 'string' && raw.path) return { kind, raw, path: raw.path };
    const canTell = parent && typeof raw.id === 'string' && kind in COLLECTIONS;
    return { kind, raw, path: canTell ? `${parent}/${COLLECTIONS[kind as Kind]}/${raw.id}` : undefined };
  });
}
