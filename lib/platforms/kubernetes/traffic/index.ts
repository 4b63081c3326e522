import type { TrafficSearch } from '../../../difference/types.ts';
import { namespace } from '../types/namespace.ts';
import { networkPolicy } from '../types/network-policy.ts';
import { service } from '../types/service.ts';
import { effectOfNamespace, effectOfPolicy } from './policy-effects.ts';
import { effectOfService } from './service-effects.ts';

export const traffic: TrafficSearch = {
  effectOf(difference, context, together) {
    switch (difference.type.name) {
      case networkPolicy.name:
        return effectOfPolicy(difference, context, together);
      case namespace.name:
        return effectOfNamespace(difference, context, together);
      case service.name:
        // Each service has entrances of its own, so two never hide each other.
        return together ? undefined : effectOfService(difference, context);
      default:
        return undefined;
    }
  },
};
