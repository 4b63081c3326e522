import {
  criterion,
  EDGE,
  freshEstate,
  group,
  natRule,
  nic,
  nsxtNetwork,
  nsxtRule,
  profile,
  recordedNatRule,
  recordedNsxtNetwork,
  recordedRule,
  ref,
  served,
  vapp,
  vm,
} from '../../test/platforms/vcd/estate.ts';
import { API_TOKEN, simulateVcd } from '../../test/platforms/vcd/simulator.ts';
import { stateOf } from '../../test/support/resources.ts';

const RESOURCES_PER_APPLICATION = 10;

/** Applications, each a network, a vApp of four VMs, two groups, a port profile, a NAT rule and a rule in each firewall. */
export function applications(size: number) {
  const { live, resources } = freshEstate();
  for (let index = 0; index < size / RESOURCES_PER_APPLICATION; index++) {
    const [name, octets] = [`app${index}`, `${index >> 8}.${index & 255}`];
    const subnet = `10.${100 + (index >> 8)}.${index & 255}`;
    live.networks.push(nsxtNetwork(name, `${subnet}.1`));
    resources[`vcd_network_routed_v2.${name}`] = recordedNsxtNetwork(name, `${subnet}.1`);

    const vms = [1, 2, 3, 4].map((n) => ({ name: `${name}-${n}`, ip: `${subnet}.1${n}` }));
    const names = vms.map((one) => one.name);
    live.vapps.push(
      vapp(
        name,
        vms.map((one) => vm(one.name, [nic(0, name, one.ip)])),
      ),
    );
    live.tags[name] = names;
    resources[`vcd_vapp.${name}`] = ref('vapp', name);
    for (const one of vms) {
      const network = [{ name, ip: one.ip }];
      resources[`vcd_vapp_vm.${one.name}`] = {
        ...ref('vm', one.name),
        vapp_name: name,
        network,
        security_tags: [name],
      };
    }

    const clients = group(`${name}-clients`, 'IP_SET', { ipAddresses: [`100.${octets}.0/24`] });
    live.groups.push(
      clients,
      group(name, 'VM_CRITERIA', { vmCriteria: [criterion('VM_TAG', 'EQUALS', name)], vms: names }),
    );
    resources[`vcd_nsxt_ip_set.${name}`] = {
      id: clients.id,
      edge_gateway_id: EDGE,
      ip_addresses: [...clients.ipAddresses],
    };
    resources[`vcd_nsxt_dynamic_security_group.${name}`] = {
      ...ref('firewallGroup', name),
      criteria: [{ rule: [{ type: 'VM_TAG', operator: 'EQUALS', value: name }] }],
    };
    const port = `${1024 + index}`;
    live.profiles.push(profile(name, port, 'TENANT'));
    resources[`vcd_nsxt_app_port_profile.${name}`] = {
      ...ref('applicationPortProfile', name),
      app_port: [{ protocol: 'TCP', port: [port] }],
    };

    live.natRules.push(natRule(name, `198.19.${octets}`, vms[0].ip, { ports: name }));
    resources[`vcd_nsxt_nat_rule.${name}`] = recordedNatRule(live.natRules.at(-1));
    const rule = nsxtRule(name, 'ALLOW', { from: clients.name, to: name, ports: name });
    live.edge.userDefinedRules.unshift(rule);
    live.dfwRules.unshift(rule);
    resources['vcd_nsxt_firewall.edge'].rule.unshift(recordedRule(rule));
    resources['vcd_nsxt_distributed_firewall.site'].rule.unshift(recordedRule(rule));
  }
  return { live, resources };
}

export function generate(size: number, { live, resources } = applications(size)) {
  const { simulator } = simulateVcd(served(live));
  return {
    states: [stateOf(resources)],
    simulator,
    credentials: { token: API_TOKEN },
    target: { org: live.org, vdc: 'prod' },
  };
}
