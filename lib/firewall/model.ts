import type { Family } from './addresses.ts';
import type { EndpointList, Endpoints, Named, ServiceList } from './model-terms.ts';
import type { PathPart } from './path-model.ts';

export type { EndpointList, Endpoints, ServiceList, Traffic } from './model-terms.ts';
export type { Balancer, BalancerPool, Gateway, Link, Nat, Network } from './path-model.ts';

/** The platform-neutral description of a target's firewalls: plain JSON, in no order. Ids are unique per `part`. */
export type FirewallModel = readonly Part[];

export type Part = Firewall | Policy | Rule | Group | Service | Workload | Exclusion | Unmodelled | PathPart;

/** A model as it would be with some drift undone. A part that differs is in both lists. */
export interface ModelPatch {
  removed: readonly Part[];
  added: readonly Part[];
}

/** Traffic that no rule matches is allowed. */
export interface Firewall extends Named {
  part: 'firewall';
  /**
   * - `distributed`: checks a flow as it leaves its source workload, and again as it enters its destination.
   * - `gateway`: checks once whatever crosses it. See `Gateway` in path-model.ts.
   */
  kind: 'distributed' | 'gateway';
  enabled: boolean;
  /** Set only by the engine, on the stand-in for a firewall that one side of a patch lacks. */
  absent?: boolean;
  /** The platform cannot list its workloads, so any internal address may be one. */
  unlistedWorkloads?: boolean;
  /** For a gateway with no `gateway` part, the ranges behind it, where known: `in` enters them and `out` leaves them. */
  inside?: readonly string[];
}

/** A policy or section. It decides nothing itself: its rules carry their order and scope. */
export interface Policy extends Named {
  part: 'policy';
  /** What it is bound or applied to. */
  appliesTo: Endpoints;
  builtIn?: boolean;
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
  /** Workloads join it by meeting criteria, such as a tag, so it may be empty on purpose. */
  dynamic?: boolean;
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
  /** Each as `scope|tag`. */
  tags?: readonly string[];
}

/** Workloads that a distributed firewall does not filter. To name one interface of a workload, list its addresses. */
export interface Exclusion extends Named, EndpointList {
  part: 'exclusion';
  firewall: string;
  /** It is the platform's doing, as with a VM on no NSX port, so `firewall-bypass` does not report it. */
  builtIn?: boolean;
  /** What is listed may be filtered after all, so what the rules deny there is "may". Default: it surely is not. */
  bound?: 'at-most';
  /** For one that is not on an exclusion list. `state` completes "web-01 is …". */
  wording?: { state: string; fix: string };
}

/**
 * Something that driftwall does not model, and that may decide traffic. Every verdict that it could change becomes
 * "may", and names it. It is no rule: it opens no gap, hides no rule and is never dead.
 */
export interface Unmodelled extends Named {
  part: 'unmodelled';
  /** As it reads in "… may allow it": "Manager API section legacy-web". */
  name: string;
  /** The firewall at which it acts. */
  firewall: string;
  /**
   * - `decide`: it may allow or deny, as more rules of that firewall would.
   * - `stop`: it may only drop, as a partner service or another firewall would, even where this one is off.
   */
  can: 'decide' | 'stop';
  /** Where it stands among the rules. Default: before them all. */
  order?: Rule['order'];
  /** Default for each: any. */
  sources?: Endpoints | 'outside';
  destinations?: Endpoints | 'outside';
  services?: Rule['services'];
  appliesTo?: Endpoints;
}
