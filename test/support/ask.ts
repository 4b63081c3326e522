import { configSchema } from '../../lib/config/schema.ts';
import { FirewallEngine } from '../../lib/firewall/engine.ts';
import { reach } from '../../lib/firewall/reach.ts';
import { parseEnd, parseService } from '../../lib/firewall/selectors.ts';
import { liveFirewall } from '../../lib/run/firewall-to-ask.ts';
import { realWorld } from '../../lib/run/world.ts';
import { folderWith, serving, targetFor } from './check.ts';
import { stateOf } from './resources.ts';

/** Reads a simulated manager over HTTP, and gives a function that answers as `reach` does. */
export async function askerOf({ kind, simulator, credentials, target, state = stateOf({}) }) {
  const folder = await folderWith({ 'main.tfstate': state });
  const { url } = await serving(simulator);
  const config = { ...configSchema.parse({ targets: [targetFor(kind, url, credentials, target)] }), folder };
  const { model } = await liveFirewall({ config, ...realWorld(credentials) }, config.targets[0]);
  const engine = new FirewallEngine(model, config);
  return (from, to, service) =>
    reach(engine, { from: parseEnd(from), to: parseEnd(to), service: parseService(service) });
}
