import type { PortRange } from './ports.ts';

// What the parts in model.ts and path-model.ts are written in.

export interface Named {
  id: string;
  name: string;
  /** The live object that this part came from. Translation fills it in. */
  origin?: { type: string; key: string };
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
