import { describe, expect, it } from 'vitest';
import { askerOf } from '../../support/ask.ts';
import { answering, stateOf } from '../../support/resources.ts';
import { freshEstate, nic, served, vapp, vm } from './estate.ts';
import { LOGIN, simulateVcd } from './simulator.ts';

const OUTSIDE = '203.0.113.7';

function askerAfter(edit = (_) => {}, around = (simulator) => simulator) {
  const { live } = freshEstate();
  edit(live);
  const simulator = around(simulateVcd(served(live)).simulator);
  return askerOf({ kind: 'vcd', simulator, credentials: LOGIN, target: { org: 'acme' } });
}

it.each([
  ['vm:web-01', 'group:db', 'tcp/5432', 'partly'],
  ['10.10.0.11', 'vm:db-01', 'tcp/5432', 'allow'],
  ['10.10.0.11', 'vm:db-01', 'tcp/22', 'deny'],
  ['group:partners', '10.10.0.11', 'tcp/443', 'allow'],
  // Outside the VDC group, the edge gateways decide.
  [OUTSIDE, 'vm:wiki', 'tcp/22', 'deny'],
])('answers from %s to %s on %s with %s, without any resource', async (from, to, service, verdict) => {
  expect((await askerAfter())(from, to, service).verdict).toBe(verdict);
});

it('answers where no state exists yet', async () => {
  const { simulator } = simulateVcd(served(freshEstate().live));
  const target = { org: 'acme', states: ['later/*.tfstate'] };
  const ask = await askerOf({ kind: 'vcd', simulator, credentials: LOGIN, target });
  expect(ask('10.10.0.11', 'vm:db-01', 'tcp/22').verdict).toBe('deny');
});

it.each([
  ['10.10.0.11', '10.20.0.11', 'deny'],
  ['10.10.0.11', '10.20.0.50', 'allow'],
  ['10.20.0.11', '10.20.0.50', 'deny'],
])('answers from %s to %s with %s when a rule excludes its destinations', async (from, to, verdict) => {
  const ask = await askerAfter((live) => Object.assign(live.dfwRules[1], { destinationGroupsExcluded: true }));
  expect(ask(from, to, 'tcp/5432').verdict).toBe(verdict);
});

it('finds through state the firewalls that no list or network leads to', async () => {
  const { live, resources } = freshEstate();
  const estate = served({ ...live, networks: [] });
  delete estate.json.vdcGroups;
  const { simulator } = simulateVcd(estate);
  const ask = await askerOf({
    kind: 'vcd',
    simulator,
    credentials: LOGIN,
    target: { org: 'acme' },
    state: stateOf(resources),
  });
  expect(ask('10.10.0.11', '10.20.0.11', 'tcp/22').firewalls).toContainEqual(
    expect.objectContaining({ kind: 'distributed' }),
  );
});

describe('what is not modelled', () => {
  const forwarding = (live) => {
    const GatewayNatRule = {
      OriginalIp: '198.18.0.5',
      OriginalPort: 443,
      TranslatedIp: '192.168.9.10',
      TranslatedPort: 22,
      Protocol: 'tcp',
    };
    live.legacyServices = { NatService: { IsEnabled: true, NatRule: { Id: 65537, RuleType: 'DNAT', GatewayNatRule } } };
  };
  const balancing = (live) => {
    live.legacyServices = { LoadBalancerService: { Pool: { Name: 'wikis', Member: { IpAddress: '192.168.9.10' } } } };
  };
  const fencing = (live) => {
    const Configuration = {
      FenceMode: 'natRouted',
      ParentNetwork: { '@name': 'front' },
      IpScopes: { IpScope: { Gateway: '172.16.0.1', Netmask: '255.255.255.0' } },
      RouterInfo: { ExternalIp: '10.10.0.200' },
    };
    const NetworkConfigSection = { NetworkConfig: { '@networkName': 'inner', Configuration } };
    live.vapps.push(vapp('lab', [vm('lab-01', [nic(0, 'inner', '172.16.0.5')])], { NetworkConfigSection }));
  };

  it.each([
    ['NAT rule 65537 of edge gateway old-edge', [OUTSIDE, 'vm:wiki', 'tcp/22'], forwarding],
    [
      'NAT rule 65537, for a firewall rule that matches the translated address',
      [OUTSIDE, '198.18.0.5', 'tcp/443'],
      (live) => forwarding(live) ?? Object.assign(live.legacyFirewall.FirewallRule[1], { MatchOnTranslate: true }),
    ],
    ['load balancer pool wikis', [OUTSIDE, 'vm:wiki', 'tcp/80'], balancing],
    ['only NSX-V shows', [OUTSIDE, 'vm:wiki', 'tcp/22'], (live) => Object.assign(live, { isAdvanced: true })],
    ['the router of network inner in vApp lab', [OUTSIDE, 'vm:lab-01', 'tcp/22'], fencing],
  ])('makes a verdict "may", and names %s', async (name, question, edit) => {
    const answer = (await askerAfter(edit))(...question);
    expect(answer.verdict).toBe('may');
    expect(JSON.stringify(answer)).toContain(name.split(',')[0]);
  });

  it('leaves out a vApp network that is isolated', async () => {
    const isolating = (live) => {
      fencing(live);
      const { Configuration } = live.vapps.at(-1).NetworkConfigSection.NetworkConfig;
      Object.assign(Configuration, { FenceMode: 'isolated', ParentNetwork: undefined, RouterInfo: undefined });
      live.edge.defaultRules[0].actionValue = 'ALLOW';
      live.dfwRules[2].actionValue = 'ALLOW';
    };
    expect((await askerAfter(isolating))(OUTSIDE, 'vm:lab-01', 'tcp/22').verdict).toBe('deny');
  });

  it('leaves alone the ports that a NAT rule does not forward', async () => {
    expect((await askerAfter(forwarding))(OUTSIDE, 'vm:wiki', 'tcp/23').verdict).toBe('deny');
  });

  it('includes NAT rules that the server does not list', async () => {
    const edit = (live) => Object.assign(live, { dfwPolicies: { enabled: false } });
    const ask = await askerAfter(edit, answering(/nat\/rules/, { status: 404 }));
    expect(['10.20.0.11', '192.0.2.10'].map((to) => ask(OUTSIDE, to, 'tcp/22').verdict)).toEqual(['may', 'may']);
  });
});
