import type { ObjectRef } from '../../../estate/form.ts';
import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import { prefixLengthOf } from '../../../firewall/netmask.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { natRule } from '../types/inventory.ts';
import { edgeFirewall, edgeLinks, virtualServer } from '../types/unmodelled.ts';
import type { Reader } from './context.ts';

export interface Edge {
  ref: ObjectRef;
  name: string;
  path: string;
}

/** Reads what a services gateway does to traffic: its firewall, NAT and load balancer, and where it stands. */
export async function readGatewayServices(
  { client, snapshot }: Reader,
  { ref: parent, name, path }: Edge,
): Promise<void> {
  const { key } = parent;
  const unread: string[] = [];
  async function read(what: string, type: ObjectType, step: string, root: string): Promise<Attributes> {
    const reply = await snapshot.attempt(`the ${what} of edge ${name}`, { types: [type], parent }, () =>
      client.documentIfAny(`${path}/${step}`, root),
    );
    if (!reply) unread.push(what);
    return reply ?? {};
  }
  const [firewall, nat, balancer, vnics] = await Promise.all([
    read('firewall', edgeFirewall, 'firewall/config', 'firewall'),
    read('NAT rules', natRule, 'nat/config', 'nat'),
    read('load balancer', virtualServer, 'loadbalancer/config', 'loadBalancer'),
    read('interfaces', edgeLinks, 'vnics', 'vnics'),
  ]);

  if (Object.keys(firewall).length > 0) snapshot.add(edgeFirewall, firewall, { key, name, parent });
  for (const raw of recordsAt(nat, 'natRules.natRule')) {
    const id = textAt(raw, 'ruleId');
    snapshot.add(natRule, raw, { key: `${key}/${id}`, id, name: `${name} ${id}`, parent });
  }
  for (const raw of virtualServersOf(balancer)) {
    const id = textAt(raw, 'virtualServerId');
    snapshot.add(virtualServer, raw, { key: `${key}/${id}`, id, name: textAt(raw, 'name') || id, parent });
  }
  snapshot.add(edgeLinks, { links: recordsAt(vnics, 'vnic').flatMap(linksOf), unread }, { key, name, parent });
}

function virtualServersOf(balancer: Attributes): Attributes[] {
  if (textAt(balancer, 'enabled') !== 'true') return [];
  const pools = recordsAt(balancer, 'pool').filter((pool) => textAt(pool, 'transparent') !== 'true');
  const byId = new Map(pools.map((pool) => [textAt(pool, 'poolId'), pool]));
  return recordsAt(balancer, 'virtualServer')
    .filter((server) => textAt(server, 'enabled') !== 'false')
    .map((server) => {
      // An application rule can choose any pool.
      const chosen = server.applicationRuleId ? pools : byId.get(textAt(server, 'defaultPoolId'));
      const members = recordsAt(chosen ?? [], '*.member').map((one) => ({
        member: textAt(one, 'ipAddress') || textAt(one, 'groupingObjectId'),
        ports: Number(one.port) === 0 || !one.port ? server.port : one.port,
      }));
      return { ...server, members };
    });
}

/** A trunk has a link for each sub-interface. */
function linksOf(vnic: Attributes): Attributes[] {
  return [vnic, ...recordsAt(vnic, 'subInterfaces.subInterface')].flatMap((one) => {
    const subnets = subnetsOf(one);
    return subnets.length > 0 ? { index: one.index, type: one.type ?? 'internal', subnets } : [];
  });
}

export function subnetsOf(link: Attributes): string[] {
  return recordsAt(link, 'addressGroups.addressGroup').map((group) => {
    const length = textAt(group, 'subnetPrefixLength') || prefixLengthOf(textAt(group, 'subnetMask'));
    return `${textAt(group, 'primaryAddress')}/${length}`;
  });
}
