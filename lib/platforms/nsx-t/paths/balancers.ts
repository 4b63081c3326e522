import { groupBy, unique } from '../../../collections.ts';
import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import type { Balancer, BalancerPool, EndpointList } from '../../../firewall/model.ts';
import { type PortRange, parsePortRange } from '../../../firewall/ports.ts';
import { PROTOCOLS } from '../../../firewall/service-line.ts';
import { LOCAL } from '../paths.ts';
import { tier0Gateway, tier1Gateway } from '../types/gateway.ts';
import { tier1Interface } from '../types/gateway-interface.ts';
import { lbPool } from '../types/lb-pool.ts';
import { lbApplicationProfile, lbService, lbVirtualServer } from '../types/load-balancer.ts';
import { advertised } from './advertisement.ts';

type Server = FormOf<typeof lbVirtualServer>;

const DEFAULT_TRANSIT = '100.64.0.0/16';
const REFUSALS = ['connection_drop', 'http_reject', 'http_redirect', 'jwt_auth'];

function rangesIn(...texts: readonly (string | undefined)[]): PortRange[] {
  return texts.map((text) => parsePortRange(text ?? '')).filter((range) => range !== undefined);
}

/** Automatic SNAT uses the address of the tier-1's uplink, which is one of its tier-0's transit addresses, or of a service interface. */
function automapOf(path: string, estate: Estate): string[] {
  const tier0 = estate.get(tier1Gateway, path)?.form.tier0_path;
  const transit = tier0 ? (estate.get(tier0Gateway, tier0)?.form.transit_subnets ?? []) : [];
  const interfaces = estate.children(tier1Interface, { type: tier1Gateway.name, key: path });
  const own = interfaces.flatMap(({ form }) => form.subnets.map((cidr) => cidr.replace(/\/.*/, '')));
  return [...(tier0 || own.length === 0 ? (transit.length > 0 ? transit : [DEFAULT_TRANSIT]) : []), ...own];
}

/** A pool's members, by the port that they set for themselves. One that could not be read may hold anything. */
function membersByPort(path: string, estate: Estate): [port: string, members: EndpointList][] {
  const pool = estate.get(lbPool, path)?.form;
  if (!pool) return [['', { groups: [path] }]];
  const listed = groupBy(
    pool.member.filter(({ admin_state }) => admin_state !== 'DISABLED'),
    ({ port }) => port,
  );
  const byPort = [...listed].map(([port, all]): [string, EndpointList] => [
    port,
    { addresses: all.map(({ ip_address }) => ip_address) },
  ]);
  return pool.member_group ? [...byPort, [pool.member_group.port, { groups: [pool.member_group.group_path] }]] : byPort;
}

/** The pools that may take a connection, each with what that depends on. */
function poolPathsOf({ pool_path, sorry_pool_path, rule }: Server): [path: string, conditions: string[]][] {
  const actions = rule.flatMap(({ action }) => action);
  const chosen = actions.flatMap(({ type, pool_id }) => (type === 'select_pool' ? String(pool_id) : []));
  const byRule = ['a layer 7 rule'];
  const all: [string, string[]][] = [
    [pool_path, actions.some(({ type }) => REFUSALS.includes(type)) ? byRule : []],
    [sorry_pool_path, ['the main pool being down']],
    ...unique(chosen).map((id): [string, string[]] => [id.startsWith('/') ? id : `${LOCAL}/lb-pools/${id}`, byRule]),
  ];
  return all.filter(([path]) => path);
}

/** A profile that could not be read may be of either protocol. */
function protocolsOf(
  { application_profile_path: path }: Server,
  estate: Estate,
): [protocol: number, conditions: string[]][] {
  const type =
    estate.get(lbApplicationProfile, path)?.form.resource_type ?? /\/default-(tcp|udp|http)-/.exec(path)?.[1];
  if (type) return [[/udp/i.test(type) ? PROTOCOLS.udp : PROTOCOLS.tcp, []]];
  return [PROTOCOLS.tcp, PROTOCOLS.udp].map((protocol) => [protocol, ['an application profile that is not known']]);
}

function poolsOf(server: Server, gateway: string, estate: Estate): BalancerPool[] {
  const { ports: own, default_pool_member_ports: defaults } = server;
  // The two lists of ports pair up by place.
  const listeners =
    own.length === defaults.length ? own.map((port, at) => [[port], [defaults[at]]]) : [[own, defaults]];
  return poolPathsOf(server).flatMap(([path, whenChosen]) => {
    const snat = estate.get(lbPool, path)?.form.snat;
    const source =
      snat?.type === 'DISABLED'
        ? undefined
        : snat?.type === 'IPPOOL'
          ? snat.ip_pool_addresses
          : automapOf(gateway, estate);
    return protocolsOf(server, estate).flatMap(([protocol, whenSpoken]) =>
      listeners.flatMap(([listening = [], fallback = []]) =>
        membersByPort(path, estate).map(([port, members]): BalancerPool => {
          const [ports, conditions] = [port ? rangesIn(port) : rangesIn(...fallback), [...whenChosen, ...whenSpoken]];
          return {
            members,
            traffic: [{ protocol, ports: rangesIn(...listening) }],
            ...(ports.length > 0 && { ports }),
            ...(source && { source }),
            ...(conditions.length > 0 && { conditions }),
          };
        }),
      ),
    );
  });
}

export const balancerTranslator = translator(lbVirtualServer, ({ key: id, name, form }, estate): Balancer[] => {
  const service = estate.get(lbService, form.service_path)?.form;
  if (!form.enabled || !service?.enabled || !estate.get(tier1Gateway, service.connectivity_path)) return [];
  const [gateway, addresses, list] = [service.connectivity_path, [form.ip_address], form.access_list_control];
  return [
    {
      ...({ part: 'balancer', id, name, gateway, addresses } as const),
      traffic: protocolsOf(form, estate).map(([protocol]) => ({ protocol, ports: rangesIn(...form.ports) })),
      pools: poolsOf(form, gateway, estate),
      ...(list?.enabled && { clients: { groups: [list.group_path], negated: list.action === 'DROP' } }),
      ...advertised(gateway, 'TIER1_LB_VIP', addresses, estate),
    },
  ];
});
