import * as z from 'zod';
import { cached } from '../../../collections.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { ifThere } from '../../../http/failure.ts';
import { textAt } from '../../../json.ts';
import { type Entity, entitySchema } from '../client.ts';
import { inPath } from '../ids.ts';
import { virtualService } from '../types/virtual-service.ts';
import { SINCE } from '../versions.ts';
import { type Reader, readIfAllowed, readIfOffered } from './reader.ts';

const DEFAULT_SERVICE_NETWORK = '192.168.255.1/25';

const LOAD_BALANCER_RESOURCES = ['vcd_nsxt_alb_settings', 'vcd_nsxt_alb_virtual_service', 'vcd_nsxt_alb_pool'];

const settingsSchema = z.object({
  enabled: z.boolean(),
  serviceNetworkDefinition: z.string().nullish(),
  ipv6ServiceNetworkDefinition: z.string().nullish(),
});

/** One request for an edge gateway with no virtual service. Otherwise one more, and one for each pool. */
export async function readVirtualServices(reader: Reader, edge: LiveObject): Promise<void> {
  const { client, snapshot } = reader;
  const path = `edgeGateways/${inPath(edge.key)}/loadBalancer`;
  const parent = { type: edge.type, key: edge.key };
  // A tenant that was never given load balancers is refused too, and no right of its own can cure that.
  const readSome = reader.managed(...LOAD_BALANCER_RESOURCES).length > 0 ? readIfOffered : readIfAllowed;
  const attempt = <T>(what: string, read: () => Promise<T>): Promise<T | undefined> =>
    readSome(reader, `${what} of edge gateway ${edge.name}`, { types: [virtualService], parent }, read);

  // A gateway whose load balancer is off, or a server that has none, answers 400 or 404.
  const services = await attempt('the virtual services', () =>
    ifThere(client.list(`${path}/virtualServiceSummaries`, { since: SINCE.vmFirmware }), [400, 404]),
  );
  if (!services?.length) return;
  const settings = await attempt('the load balancer', () => client.json(path, settingsSchema));
  const networks = [settings?.serviceNetworkDefinition || DEFAULT_SERVICE_NETWORK];
  if (settings?.ipv6ServiceNetworkDefinition) networks.push(settings.ipv6ServiceNetworkDefinition);

  const pools = new Map<string, Promise<Entity | undefined>>();
  await Promise.all(
    services.map(async (service) => {
      const id = textAt(service, 'loadBalancerPoolRef.id');
      const pool = await cached(pools, id, () =>
        attempt(`pool ${textAt(service, 'loadBalancerPoolRef.name') || id}`, () =>
          client.json(`loadBalancer/pools/${inPath(id)}`, entitySchema),
        ),
      );
      const raw = { ...service, pool, service_networks: service.transparentModeEnabled ? [] : networks };
      snapshot.add(virtualService, raw, { key: service.id, name: service.name, parent });
    }),
  );
}
