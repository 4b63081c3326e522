// The tables of np-guard/vmware-analyzer, a separate analyser. They carry its licence, so they are read in place.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parsePortRange } from '../../lib/firewall/ports.ts';
import { askAbout, seenByEach } from '../../lib/firewall/question.ts';
import { reach } from '../../lib/firewall/reach.ts';
import { ending } from '../../lib/firewall/search.ts';
import { parseEnd } from '../../lib/firewall/selectors.ts';
import { hasShared, SHARED } from '../support/check.ts';
import { engineFor, firewall, group, rule, vm } from './parts.ts';

const TABLES = [
  'Example1',
  'Example1dExternalWithSegments',
  'Example2',
  'ExampleAppWithGroupsAdditionalDropRule',
  'ExampleAppWithGroupsAndSegments',
  'ExampleDumbeldore',
  'ExampleGroup1',
  'ExampleGroup4',
];
const CATEGORIES = ['Emergency', 'Infrastructure', 'Environment', 'Application'];
const ACTIONS = { ALLOW: 'allow', DROP: 'deny', REJECT: 'deny', JUMP_TO_APPLICATION: 'jump' };
const PROTOCOLS = { ICMP: 1, TCP: 6, UDP: 17 };
const ALL = Object.values(PROTOCOLS).map((protocol) => ({ protocol }));

const read = (name) => readFileSync(join(SHARED, 'firewall/oracle', name), 'utf8');
const isAny = (list) => !list?.length || list[0] === 'ANY';
const trafficOf = (protocol, ports) => ({ protocol: PROTOCOLS[protocol ?? 'ICMP'], ports: ports?.map(parsePortRange) });
const entriesOf = (holder) =>
  (holder.service_entries ?? []).map((entry) => trafficOf(entry.l4_protocol, entry.destination_ports));

function endpointsOf(list, negated) {
  if (isAny(list)) return 'any';
  const isAddress = (item) => /^\d+\./.test(item);
  return { groups: list.filter((item) => !isAddress(item)), addresses: list.filter(isAddress), negated };
}

/** A VM without an address gets one in its segment, or a made-up one. */
function addressesOf(input, id, at) {
  const interfaces = (input.virtual_network_interface ?? []).filter((one) => one.owner_vm_id === id);
  const own = interfaces.flatMap((one) => one.ip_address_info ?? []).flatMap((info) => info.ip_addresses);
  const segment = input.segments?.find((one) =>
    one.segment_ports?.some((port) => port.attachment.id === interfaces[0]?.lport_attachment_id),
  );
  return own.length > 0
    ? own
    : [segment?.subnets[0].network.replace(/\d+\/\d+/, `${100 + at}`) ?? `172.31.0.${at + 1}`];
}

function modelOf(input) {
  const { groups, security_policies: policies } = input.domains[0].resources;
  const rules = policies.flatMap((policy, place) =>
    policy.rules.map((one, at) =>
      rule(`${place}.${at}`, 0, `${ACTIONS[one.action]} any any any`, {
        policy: `${place}`,
        order: [CATEGORIES.indexOf(policy.category), place, at],
        sources: endpointsOf(one.source_groups, one.sources_excluded),
        destinations: endpointsOf(one.destination_groups, one.destinations_excluded),
        appliesTo: endpointsOf(one.scope),
        services:
          isAny(one.services) && !one.service_entries?.length
            ? 'any'
            : { services: isAny(one.services) ? [] : one.services, traffic: entriesOf(one) },
      }),
    ),
  );
  return [
    firewall(),
    ...input.virtual_machines.map((one, at) => ({
      ...vm(one.external_id, ...addressesOf(input, one.external_id, at)),
      name: one.display_name,
    })),
    ...groups.map((one) =>
      group(
        one.path,
        (one.vm_members ?? []).map(({ id }) => id),
        { addresses: one.ips_members ?? [] },
      ),
    ),
    ...(input.services ?? []).map((one) => ({
      part: 'service',
      id: one.path,
      name: one.path,
      traffic: entriesOf(one),
    })),
    ...rules,
  ];
}

function permittedIn(text) {
  if (text === 'All Connections') return ALL;
  return text.split(';').flatMap((part) => {
    const [protocols, ports] = part.split(' dst-ports: ');
    return protocols.split(',').map((protocol) => trafficOf(protocol, ports?.split(',')));
  });
}

describe.skipIf(!hasShared)('the outside oracle (skipped without the shared folder)', () => {
  it.each(TABLES)('%s: what it lists is allowed, and all else is denied', (name) => {
    const input = JSON.parse(read(`${name}.input.json`));
    const engine = engineFor(modelOf(input));
    const rows = read(`${name}.expected.txt`)
      .trim()
      .split('\n')
      .slice(2)
      .map((line) => line.split('|').map((cell) => cell.trim()));
    const vms = input.virtual_machines.map((one) => one.display_name);
    const names = [...new Set([...vms, ...rows.flatMap((row) => row.slice(0, 2))])];
    const endOf = (text) => parseEnd(vms.includes(text) ? `vm:${text}` : text);
    const pairs = names
      .flatMap((from) => names.map((to) => [from, to]))
      .filter(([from, to]) => from !== to && (vms.includes(from) || vms.includes(to)));

    const table = pairs.flatMap(([from, to]) => {
      const text = rows.find((row) => row[0] === from && row[1] === to)?.[2];
      const service = text ? permittedIn(text) : [];
      const ends = { from: endOf(from), to: endOf(to) };
      const strangers = vms.includes(from) && vms.includes(to) ? [] : vms.filter((one) => one !== from && one !== to);
      const exceptions = strangers.flatMap((one) => [{ from: endOf(one) }, { to: endOf(one) }]);
      const [rest] = seenByEach(engine, askAbout(engine, { ...ends, service: ALL }, [{ service }, ...exceptions]));
      const extra =
        rest &&
        engine.newSearch().find(
          rest.seen.sure,
          rest.filter.stages.map((stage) => ending(stage, 'allow')),
        );
      if (extra) return [[from, to, 'more than is listed']];
      return text
        ? [[from, to, reach(engine, { ...ends, service }).verdict === 'allow' ? text : 'less than is listed']]
        : [];
    });
    expect(rows.length).toBeGreaterThan(0);
    expect(table.sort()).toEqual(rows.sort());
  });
});
