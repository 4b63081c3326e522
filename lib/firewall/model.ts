import type { Family } from './addresses.ts';
import type { PortRange } from './ports.ts';

/** The platform-neutral description of a target's firewalls: plain JSON, in no order. Ids are unique per `part`. */
export type FirewallModel = readonly Part[];

export type Part = Firewall | Policy | Rule | Group | Service | Workload | Exclusion;

/** A model as it would be with some drift undone. A part that differs is in both lists. */
export interface ModelPatch {
  removed: readonly Part[];
  added: readonly Part[];
}

interface Named {
  id: string;
  name: string;
  /** The live object that this part came from. Translation fills it in. */
  origin?: { type: string; key: string };
}

/** Traffic that no rule matches is allowed. */
export interface Firewall extends Named {
  part: 'firewall';
  /**
   * - `distributed`: checks a flow as it leaves its source workload, and again as it enters its destination.
   * - `gateway`: checks once whatever crosses it, and is judged by itself.
   */
  kind: 'distributed' | 'gateway';
  enabled: boolean;
  /** The platform cannot list its workloads, so any internal address may be one. */
  unlistedWorkloads?: boolean;
  /** For a gateway, the ranges behind it, where known: `in` enters them and `out` leaves them. */
  inside?: readonly string[];
}

/** A policy or section. It decides nothing itself: its rules carry their order and scope. */
export interface Policy extends Named {
  part: 'policy';
  /** What it is bound or applied to. */
  appliesTo: Endpoints;
  builtIn?: boolean;
}

/** The union of what is listed. An empty list matches nothing; an id that the model lacks may match anything. */
export interface EndpointList {
  groups?: readonly string[];
  workloads?: readonly string[];
  /** Addresses, CIDRs and `first-last` ranges. */
  addresses?: readonly string[];
}

export type Endpoints = 'any' | (EndpointList & { negated?: boolean });

/** Traffic of one IP protocol. What is left out is not narrowed. */
export interface Traffic {
  protocol: number | 'any';
  ports?: readonly PortRange[];
  sourcePorts?: readonly PortRange[];
  icmpType?: number;
  icmpCode?: number;
}

/** The union of what is listed. An empty list matches nothing; an id that the model lacks may match anything. */
export interface ServiceList {
  services?: readonly string[];
  traffic?: readonly Traffic[];
}

export interface Rule extends Named {
  part: 'rule';
  /** Unique within its firewall: one platform rule on two gateways is two parts with one id. */
  id: string;
  firewall: string;
  policy: string;
  /**
   * Lowest first, compared left to right. Two policies with one number, or two rules of a policy with one number,
   * have no defined order.
   */
  order: readonly [category: number, policy: number, rule: number];
  /** `jump` skips the rest of the rule's category. */
  action: 'allow' | 'deny' | 'jump';
  /** A deny that tells the sender. It stops the same packets as one that does not. */
  rejects?: boolean;
  enabled: boolean;
  logged: boolean;
  /** The enforcement points at which it counts. It never swaps sources and destinations. */
  direction: 'in' | 'out' | 'both';
  sources: Endpoints;
  destinations: Endpoints;
  services: 'any' | ServiceList;
  /** The workloads that hold the rule. Always `any` on a gateway. */
  appliesTo: Endpoints;
  /** Default: both. */
  family?: Family;
  /** Layer-2 rules form a list of their own, which must allow a flow before the others see it. */
  ethernet?: boolean;
  /** What else must hold for it to match, which cannot be known here: "context profile tls", "schedule nights". */
  conditions?: readonly string[];
  /**
   * - `default`: the firewall's own last rule.
   * - `policy-default`: the catch-all that a policy adds for its own scope.
   * - `plumbing`: the platform's own DHCP, neighbour discovery and system rules, as it installed them.
   */
  role?: 'default' | 'policy-default' | 'plumbing';
  description?: string;
  notes?: string;
  /** Each as `scope|tag`. */
  tags?: readonly string[];
  /** The platform's name for the first number of `order`, such as "Emergency". */
  category?: string;
  /** The platform's numeric id, as its logs show it. */
  number?: number;
}

export interface Group extends Named, EndpointList {
  part: 'group';
  /** `at-least`: it may hold more than is listed. `at-most`: what is listed may not all match. Default: exact. */
  bound?: 'at-least' | 'at-most';
}

export interface Service extends Named, ServiceList {
  part: 'service';
  /** It may match more than is listed, as a protocol that driftwall does not know would. */
  bound?: 'at-least';
}

/** A VM behind a distributed firewall. Without any address it is matched by group membership alone. */
export interface Workload extends Named {
  part: 'workload';
  addresses: readonly string[];
  /** It is one of several that list the same `addresses`, and the platform does not say which has which. */
  addressesShared?: boolean;
}

/** Workloads that a distributed firewall does not filter. */
export interface Exclusion extends Named, EndpointList {
  part: 'exclusion';
  firewall: string;
  builtIn?: boolean;
}
