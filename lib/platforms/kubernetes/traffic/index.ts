import type { TrafficSearch } from '../../../difference/types.ts';
import { namespace } from '../types/namespace.ts';
import { networkPolicy } from '../types/network-policy.ts';
import { pluginPolicy } from '../types/plugin-policy.ts';
import { service } from '../types/service.ts';
import { effectOfPluginPolicy } from './plugin-effects.ts';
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
        return effectOfService(difference, context);
      case pluginPolicy.name:
        return effectOfPluginPolicy(difference);
      default:
        return undefined;
    }
  },
};
