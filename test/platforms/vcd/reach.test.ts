import { expect, it } from 'vitest';
import { configSchema } from '../../../lib/config/schema.ts';
import { FirewallEngine } from '../../../lib/firewall/engine.ts';
import { reach } from '../../../lib/firewall/reach.ts';
import { parseEnd, parseService } from '../../../lib/firewall/selectors.ts';
import { liveFirewall } from '../../../lib/run/firewall-to-ask.ts';
import { realWorld } from '../../../lib/run/world.ts';
import { folderWith, serving, targetFor } from '../../support/check.ts';
import { stateOf } from '../../support/resources.ts';
import { freshEstate, served } from './estate.ts';
import { LOGIN, simulateVcd } from './simulator.ts';

it.each([
  ['vm:web-01', 'group:db', 'tcp/5432', 'partly'],
  ['10.10.0.11', 'vm:db-01', 'tcp/5432', 'allow'],
  ['10.10.0.11', 'vm:db-01', 'tcp/22', 'deny'],
  ['group:partners', '10.10.0.11', 'tcp/443', 'allow'],
  // Outside the VDC group, the edge gateways decide.
  ['203.0.113.7', 'vm:wiki', 'tcp/22', 'deny'],
])('answers from %s to %s on %s with %s, without any state', async (from, to, service, verdict) => {
  const { url } = await serving(simulateVcd(served(freshEstate().live)).simulator);
  const config = { ...configSchema.parse({ targets: [targetFor('vcd', url, LOGIN, { org: 'acme' })] }), folder: '.' };
  const { model } = await liveFirewall({ config, ...realWorld(LOGIN) }, config.targets[0]);
  const selection = { from: parseEnd(from), to: parseEnd(to), service: parseService(service) };
  expect(reach(new FirewallEngine(model, config), selection).verdict).toBe(verdict);
});

it('finds through state the firewalls that no list or network leads to', async () => {
  const { live, resources } = freshEstate();
  const estate = served({ ...live, networks: [] });
  delete estate.json.vdcGroups;
  const { url } = await serving(simulateVcd(estate).simulator);
  const folder = await folderWith({ 'main.tfstate': stateOf(resources) });
  const config = { ...configSchema.parse({ targets: [targetFor('vcd', url, LOGIN, { org: 'acme' })] }), folder };
  const { model } = await liveFirewall({ config, ...realWorld(LOGIN) }, config.targets[0]);
  expect(model).toContainEqual(expect.objectContaining({ part: 'firewall', kind: 'distributed' }));
});
