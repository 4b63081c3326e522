import { unique } from '../../../collections.ts';
import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Unmodelled } from '../../../firewall/model.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { distributedFirewall, edgeFirewall } from '../types/nsxt-firewall.ts';
import { unmodelled } from '../types/unmodelled.ts';
import { legacyServices } from './legacy.ts';

const FIREWALLS = [legacyFirewall, edgeFirewall, distributedFirewall];

/** One part for each of these keys that is a firewall's. */
export function unmodelledAt(
  keys: readonly string[],
  feature: Omit<Unmodelled, 'part' | 'firewall'>,
  estate: Estate,
): Unmodelled[] {
  return unique(keys)
    .filter((key) => FIREWALLS.some((type) => estate.at({ type: type.name, key })))
    .map((firewall) => ({ ...feature, part: 'unmodelled', id: `${feature.id} at ${firewall}`, firewall }));
}

export const unmodelledTranslator = translator(unmodelled, ({ key: id, name, form }, estate) => {
  const addresses = form.destinations;
  const destinations = addresses.length > 0 && addresses.every(parseAddressRange) ? { addresses } : undefined;
  const services = legacyServices(form.protocol, form.ports.includes('any') ? [] : form.ports);
  return unmodelledAt([form.firewall], { id, name, can: 'decide', destinations, services }, estate);
});
