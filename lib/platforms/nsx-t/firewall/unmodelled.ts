import { translator } from '../../../difference/translator.ts';
import type { Unmodelled } from '../../../firewall/model.ts';
import { isAny } from '../types/common.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { redirectionRule, redirects, unmodelledObject } from '../types/unmodelled.ts';
import { endpointsOf } from './endpoints.ts';
import { gatewaysIn } from './gateways.ts';

export const unmodelledTranslators = [
  // Where such a section stands among the policies is not documented. One on a router of its own can only stop traffic.
  translator(unmodelledObject, ({ key: id, name, form: { firewall } }) => ({
    part: 'unmodelled',
    id,
    name,
    firewall: firewall || DISTRIBUTED_FIREWALL,
    can: firewall ? 'decide' : 'stop',
  })),

  translator(redirectionRule, ({ key: id, name, form }, estate): Unmodelled[] => {
    if (!redirects(form)) return [];
    const gateways = form.scope.filter((path) => /\/tier-[01]s\//.test(path));
    const firewalls = gateways.length > 0 ? [...gatewaysIn(gateways, estate).keys()] : [];
    return (firewalls.length > 0 ? firewalls : [DISTRIBUTED_FIREWALL]).map((firewall) => ({
      part: 'unmodelled',
      id,
      name: `redirection rule ${name}`,
      firewall,
      can: 'stop',
      sources: endpointsOf(form.source_groups, form.sources_excluded),
      destinations: endpointsOf(form.destination_groups, form.destinations_excluded),
      services: isAny(form.services) ? 'any' : { services: form.services },
    }));
  }),
];
