import { isIPv6 } from 'node:net';
import { commaSeparated } from '../../../estate/codecs.ts';
import type { ServiceForm } from '../types/service.ts';

/** One way into a service from beyond the cluster. */
export interface Entrance {
  via: 'its load balancer' | 'an external IP' | 'a node port';
  /** The service's own port, which lasts when a node port is renumbered. */
  port: string;
  /** The port that a client connects to. */
  service: string;
  ip?: string;
  sources: readonly string[];
  /** Whether only the internal network can route to it, or that is not known. */
  mayBeInternal: boolean;
}

/** Where the server will choose a node port that a plan does not know yet. */
const NODE_PORTS = '30000-32767';

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';

/** How the large clouds are asked for a load balancer with no public address. */
const INTERNAL_ANNOTATION =
  /^(?:service\.beta\.kubernetes\.io\/[\w-]+-(?:load-balancer-internal|internal-load-balancer)=(?!false$)|[^=]+\/(?:aws-load-balancer-scheme|load-balancer-type)=internal$)/i;

export function entrancesOf(form: ServiceForm): Entrance[] {
  if (form.type === 'ExternalName') return [];
  return Object.keys(form.port).flatMap((port) => {
    const entrances = form.type === 'LoadBalancer' ? [loadBalancer(form, port)] : [];
    for (const ip of form.external_ips) {
      const sources = [isIPv6(ip) ? '::/0' : '0.0.0.0/0'];
      entrances.push({ via: 'an external IP', port, service: port, ip, sources, mayBeInternal: false });
    }
    const nodePort = form.node_port[port] ?? (form.type === 'NodePort' ? NODE_PORTS : undefined);
    if (nodePort && form.type !== 'ClusterIP') {
      const service = port.replace(/\d+$/, `${nodePort}`);
      entrances.push({ via: 'a node port', port, service, sources: everyAddressFor(form), mayBeInternal: true });
    }
    return entrances;
  });
}

function everyAddressFor({ ip_families }: ServiceForm): string[] {
  return (ip_families.length > 0 ? ip_families : ['IPv4']).map((family) => (family === 'IPv6' ? '::/0' : '0.0.0.0/0'));
}

function loadBalancer(form: ServiceForm, port: string): Entrance {
  // The field wins over the annotation.
  const candidates = [form.load_balancer_source_ranges, commaSeparated(form.annotations[SOURCE_RANGES]) as string[]];
  return {
    via: 'its load balancer',
    port,
    service: port,
    ip: form.load_balancer_addresses[0] ?? (form.load_balancer_ip || undefined),
    sources: candidates.find(({ length }) => length > 0) ?? everyAddressFor(form),
    mayBeInternal: Object.entries(form.annotations).some(([key, value]) => INTERNAL_ANNOTATION.test(`${key}=${value}`)),
  };
}
