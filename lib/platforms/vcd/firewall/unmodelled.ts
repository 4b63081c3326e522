import { translator } from '../../../difference/translator.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints } from '../../../firewall/model.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { distributedFirewall, edgeFirewall } from '../types/nsxt-firewall.ts';
import { unmodelled } from '../types/unmodelled.ts';
import { legacyServices } from './legacy.ts';

const FIREWALLS = [legacyFirewall, edgeFirewall, distributedFirewall];

export const unmodelledTranslator = translator(unmodelled, ({ key, name, form }, estate) => {
  const ends = (items: string[]): Endpoints | undefined =>
    items.length > 0 && items.every(parseAddressRange) ? { addresses: items } : undefined;
  const isThere = (id: string): boolean => FIREWALLS.some((type) => estate.at({ type: type.name, key: id }));
  return form.firewalls.filter(isThere).map((firewall) => ({
    part: 'unmodelled',
    id: `${key} at ${firewall}`,
    name,
    firewall,
    can: form.only_stops ? 'stop' : 'decide',
    sources: ends(form.sources),
    destinations: ends(form.destinations),
    services: legacyServices(form.protocol, form.ports.includes('any') ? [] : form.ports),
  }));
});
