import { unique } from '../../../collections.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../../../estate/form.ts';
import { isWithin } from '../../../firewall/addresses.ts';
import type { Network } from '../../../firewall/model.ts';
import { tier0Gateway, tier1Gateway } from '../types/gateway.ts';
import { tier1Interface } from '../types/gateway-interface.ts';
import { staticRoute } from '../types/static-route.ts';

export type RouteType = 'TIER1_CONNECTED' | 'TIER1_NAT' | 'TIER1_LB_VIP' | 'TIER1_STATIC_ROUTES';

export function routesOf(gateway: ObjectRef, estate: Estate): LiveObject<(typeof staticRoute)['blank']>[] {
  return estate.children(staticRoute, gateway).filter(({ form }) => !form.network.endsWith('/0'));
}

/**
 * Whether a tier-1 tells its tier-0 the way to some addresses. What a tier-0 passes on is not asked: a router outside
 * may have a static route, so missing redistribution proves nothing.
 */
export function advertised(
  path: string,
  type: RouteType,
  addresses: readonly string[],
  estate: Estate,
): Pick<Network, 'advertised'> {
  const gateway = estate.get(tier1Gateway, path);
  if (!gateway) return {};
  const { route_advertisement_types: types, route_advertisement_rule: rules, tier0_path } = gateway.form;
  // How the rules rank against each other, and against the types, is not documented, so only agreement settles it.
  const votes = addresses.flatMap((address) => {
    const matching = rules.filter(
      ({ subnets, prefix_operator, route_advertisement_types: only }) =>
        (only.length === 0 || only.includes(type)) &&
        subnets.some(
          (subnet) => isWithin(address, [subnet]) && (prefix_operator === 'GE' || isWithin(subnet, [address])),
        ),
    );
    return [types.includes(type), ...matching.map(({ action }) => action === 'PERMIT')];
  });
  const [vote = true, ...others] = unique(votes);
  if (others.length > 0) return { advertised: 'maybe' };
  if (vote) return {};

  const routes = [
    ...routesOf({ type: tier0Gateway.name, key: tier0_path }, estate),
    ...(types.includes('TIER1_STATIC_ROUTES') && type !== 'TIER1_STATIC_ROUTES' ? routesOf(gateway, estate) : []),
  ].map(({ form }) => form.network);
  const isRouted = addresses.some((one) => isWithin(one, routes) || routes.some((route) => isWithin(route, [one])));
  // A service interface is a second way in, whose routers NSX knows nothing about.
  return { advertised: isRouted || estate.children(tier1Interface, gateway).length > 0 ? 'maybe' : 'no' };
}
