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

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';

/** How the large clouds are asked for a load balancer with no public address. */
const INTERNAL_ANNOTATION =
  /^(?:service\.beta\.kubernetes\.io\/[\w-]+-(?:load-balancer-internal|internal-load-balancer)=(?!false$)|[^=]+\/(?:aws-load-balancer-scheme|load-balancer-type)=internal$)/i;

export function entrancesOf(form: ServiceForm): Entrance[] {
  if (form.type === 'ExternalName') return [];
  const open = { sources: everyAddressFor(form), mayBeInternal: false };
  return Object.keys(form.port).flatMap((port): Entrance[] => {
    const nodePort = form.type === 'ClusterIP' ? undefined : form.node_port[port];
    return [
      ...(form.type === 'LoadBalancer' ? [loadBalancer(form, port)] : []),
      ...form.external_ips.map(
        (ip): Entrance => ({
          ...open,
          via: 'an external IP',
          port,
          service: port,
          ip,
          sources: [isIPv6(ip) ? '::/0' : '0.0.0.0/0'],
        }),
      ),
      ...(nodePort
        ? [
            {
              ...open,
              via: 'a node port',
              port,
              service: port.replace(/\d+$/, `${nodePort}`),
              mayBeInternal: true,
            } as const,
          ]
        : []),
    ];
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
