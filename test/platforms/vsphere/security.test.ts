import { describe, expect, it } from 'vitest';
import { LiveEstate } from '../../../lib/estate/estate.ts';
import { Snapshot } from '../../../lib/estate/snapshot.ts';
import { HttpClient } from '../../../lib/http/client.ts';
import { platform } from '../../../lib/platforms/vsphere/index.ts';
import { serving } from '../../support/check.ts';
import { cleanEstate, option, SWITCH_UUID } from './estate.ts';
import { CREDENTIALS, simulateVcenter } from './simulator.ts';
import { cleanResources, stateOf } from './state.ts';
import { checkAfter, lines } from './support.ts';

const FRONT = 'front 10.1.0.0/24';
const ports = (estate, id) => estate.at(id).config.defaultPortConfig;
const promiscuous = (estate, id, policy) =>
  Object.assign(ports(estate, id).securityPolicy, { allowPromiscuous: policy });
const flagged = ({ findings }) =>
  findings
    .filter(({ check }) => check === 'promiscuous-mode')
    .map(({ object }) => object.name)
    .sort();

/** The switch allows it, `front` and the uplinks inherit it, and `back` rejects it. */
function allowOnSwitch(estate, inherited = { inherited: true, value: true }) {
  promiscuous(estate, 'dvs-20', { inherited: false, value: true });
  for (const id of ['dvportgroup-21', 'dvportgroup-22']) promiscuous(estate, id, inherited);
  promiscuous(estate, 'dvportgroup-23', { inherited: false, value: false });
}

describe('promiscuous-mode', () => {
  it.each([
    ['a switch, and the port groups that inherit from it', ['fabric', FRONT], (e) => allowOnSwitch(e)],
    ['an inherited value that vCenter leaves out', ['fabric', FRONT], (e) => allowOnSwitch(e, { inherited: true })],
    ['an inherited value that is stale', ['fabric', FRONT], (e) => allowOnSwitch(e, { inherited: true, value: false })],
    [
      'a port group that overrides its switch',
      ['back'],
      (e) => promiscuous(e, 'dvportgroup-23', { inherited: false, value: true }),
    ],
    [
      'an uplink port group that does so',
      ['fabric-DVUplinks-20'],
      (e) => promiscuous(e, 'dvportgroup-21', { inherited: false, value: true }),
    ],
    [
      'the newer policy, when the older one rejects',
      ['back'],
      (e) =>
        Object.assign(ports(e, 'dvportgroup-23').macManagementPolicy, { inherited: false, allowPromiscuous: true }),
    ],
    [
      'a standard switch that ESXi installed',
      ['VM Network', 'vSwitch0'],
      (e) => {
        const { vswitch, portgroup } = e.at('host-14').config.network;
        vswitch[0].spec.policy.security.allowPromiscuous = true;
        portgroup[0].computedPolicy.security.allowPromiscuous = true;
        portgroup[1].spec.policy.security.allowPromiscuous = false;
      },
    ],
  ])('judges %s', async (_, names, change) => {
    expect(flagged(await checkAfter(change))).toEqual(names);
  });

  it('goes on seeing it after an apply has written it into state', async () => {
    const report = await checkAfter((e, r) => {
      promiscuous(e, 'dvportgroup-23', { inherited: false, value: true });
      r['distributed_port_group.back'].allow_promiscuous = true;
    });
    expect(report.findings).toMatchObject([
      { kind: 'policy', severity: 'high', address: 'vsphere_distributed_port_group.back' },
    ]);
  });

  it('sends the fix to the switch that a port group inherits from', async () => {
    const { findings } = await checkAfter((e) => allowOnSwitch(e));
    expect(findings.find(({ object }) => object.name === FRONT).fix).toContain(
      'on vsphere_distributed_virtual_switch.fabric',
    );
  });
});

describe('a change that port groups inherit', () => {
  it('is one finding, on the switch, that names them', async () => {
    const { drift } = await checkAfter((e) => allowOnSwitch(e));
    expect(lines(drift)).toEqual(['changed distributed_virtual_switch.fabric allow_promiscuous']);
    expect(drift[0].detail).toBe(`The change reaches ${FRONT} by inheritance.`);
  });

  it("is a port group's own finding when the switch has not drifted", async () => {
    const { drift } = await checkAfter((e, r) => {
      allowOnSwitch(e);
      r['distributed_virtual_switch.fabric'].allow_promiscuous = true;
    });
    expect(lines(drift)).toEqual(['changed distributed_port_group.front allow_promiscuous']);
    expect(drift[0].detail).toBe('It inherits allow_promiscuous from switch fabric.');
  });

  it("also reaches another team's gate", async () => {
    const files = {
      'team.tfstate': stateOf({ 'distributed_port_group.front': cleanResources()['distributed_port_group.front'] }),
    };
    const { drift } = await checkAfter(
      (e, r) => {
        allowOnSwitch(e);
        delete r['distributed_port_group.front'];
      },
      { files },
    );
    expect(lines(drift)).toContain('changed distributed_port_group.front allow_promiscuous');
  });
});

it('gives checks the settings behind the hardening controls', async () => {
  const live = cleanEstate();
  Object.assign(live.at('dvs-20').config, {
    healthCheckConfig: [{ enable: false }, { enable: true }],
    vspanSession: [{ key: '1', name: 'span', enabled: true }],
    linkDiscoveryProtocolConfig: { protocol: 'lldp', operation: 'both' },
  });
  live.at('host-13').config.network.portgroup[2].spec.vlanId = 4095;
  live.at('vm-51').config.extraConfig.push(option('ethernet0.filter1.name', 'dvfilter-x'));
  const { url } = await serving(simulateVcenter(live).simulator);
  const [http, snapshot] = [new HttpClient({ url }), new Snapshot()];

  await platform.read({ target: { url }, credentials: CREDENTIALS, http, instances: [], snapshot, now: new Date() });
  http.close();

  const estate = new LiveEstate(snapshot.objects);
  const form = (type, key) => estate.at({ type, key }).form;
  expect(form('distributed-switch', SWITCH_UUID)).toMatchObject({
    health_check_enabled: true,
    port_mirrors: ['span'],
    link_discovery_operation: 'both',
  });
  expect(form('distributed-port-group', 'dvportgroup-21')).toMatchObject({
    uplink: true,
    trunk: true,
    vlan_range: ['0-4094'],
  });
  expect(form('distributed-port-group', 'dvportgroup-23')).toMatchObject({
    uplink: false,
    trunk: false,
    vlan_id: 20,
    effective_forged_transmits: false,
  });
  expect(form('host-port-group', 'tf-HostPortGroup:host-13:storage')).toMatchObject({
    trunk: true,
    allow_mac_changes: null,
    effective_mac_changes: true,
  });
  expect(form('host', 'host-13')).toMatchObject({ firewall_blocks_incoming: true, firewall_blocks_outgoing: false });
  expect(form('virtual-machine', 'vm-51').dvfilter_keys).toEqual(['ethernet0.filter1.name']);
});
