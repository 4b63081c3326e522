import type { EndpointList, Endpoints, Named, ServiceList, Traffic } from './model-terms.ts';
import type { PortRange } from './ports.ts';

// The parts that say which way a packet takes. A model with no `gateway` part has no paths: each of its firewalls is
// then judged by itself. Addresses are written as in rules: an address, a CIDR or `first-last`.

export type PathPart = Gateway | Network | Nat | Balancer;

/** What something is plugged into: a gateway, the routers beyond the platform, or nothing. */
export type Link = { gateway: string } | 'outside' | 'nothing';

interface Advertised {
  /**
   * Whether the routers above its gateway know the way to its addresses. Without that, only what is behind the same
   * gateway reaches them. Default: they do.
   */
  advertised?: 'no' | 'maybe';
}

/**
 * A router. Its firewall is the `firewall` part with the same id, which checks what crosses its uplink. A gateway that
 * has no firewall has no such part.
 */
export interface Gateway extends Named {
  part: 'gateway';
  /** A gateway that the model lacks counts as `outside`. */
  uplink: Link;
}

/** A workload whose address is on no network has an unknown place, and is judged with and without the gateways. */
export interface Network extends Named, Advertised {
  part: 'network';
  /** `outside` for a VLAN that another router serves, and `nothing` for a network that is isolated or disconnected. */
  link: Link;
  addresses: readonly string[];
  /** The workloads known to be attached. It settles whose an address is when several networks have the same subnet. */
  workloads?: readonly string[];
  /** The gateway's firewall also checks what enters and leaves this network, as on a service interface. */
  filtered?: boolean;
  /** It lies behind a static route: it yields to other networks, and may hold machines that are not workloads. */
  remote?: boolean;
}

/** One enabled NAT rule. The first that matches applies; inbound and outbound rules are separate lists. */
export interface Nat extends Named, Advertised {
  part: 'nat';
  gateway: string;
  /** Lowest first. Rules with the same numbers have no defined order. */
  order: readonly [section: number, priority: number];
  /**
   * - `dnat`: what comes in for `external` is sent on to `internal`.
   * - `snat`: what goes out from `internal` gets `external` as its source.
   * - `reflexive`: both.
   * - `no-dnat`, `no-snat`: matches as those do, changes nothing, and keeps later rules from applying.
   */
  action: 'dnat' | 'snat' | 'reflexive' | 'no-dnat' | 'no-snat';
  /** Absent means any, for the side that is matched. */
  external?: readonly string[];
  internal?: readonly string[];
  /** The far end: the source of what comes in, or the destination of what goes out. Absent means any. */
  peers?: readonly string[];
  /** With the ports that the inside sees. Absent means every protocol and port. */
  services?: ServiceList;
  /** For `dnat` with `services`: the ports that the outside sends to, in place of the services' own. */
  externalPorts?: readonly PortRange[];
  /** Which address the gateway's own firewall judges. `nothing` bypasses it; `unknown` is judged in all three ways. */
  firewallSees: 'internal' | 'external' | 'nothing' | 'unknown';
  /** What else must hold for it to match, which cannot be known here: "interface uplink-2". */
  conditions?: readonly string[];
}

/** One enabled virtual server. It comes after its gateway's NAT and firewall, which sees the virtual address. */
export interface Balancer extends Named, Advertised {
  part: 'balancer';
  gateway: string;
  addresses: readonly string[];
  /** What it listens on. */
  traffic: readonly Traffic[];
  /** Whom its access list admits. Default: anyone. */
  clients?: Endpoints;
  pools: readonly BalancerPool[];
}

/** Members that are reached in the same way. */
export interface BalancerPool {
  members: EndpointList;
  /** The part of the balancer's traffic that it takes. Default: all. */
  traffic?: readonly Traffic[];
  /** Default: the port that the client sent to. */
  ports?: readonly PortRange[];
  /** The addresses, one of which the members see in place of the client's. Default: they see the client's. */
  source?: readonly string[];
  /** What must hold for this pool to be chosen, which cannot be known here: "a layer 7 rule". */
  conditions?: readonly string[];
}
