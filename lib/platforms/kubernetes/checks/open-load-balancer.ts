import type { Check } from '../../../contract/check.ts';
import { EVERY_ADDRESS } from '../traffic/dimensions.ts';
import { entrancesOf } from '../traffic/exposure.ts';
import { service } from '../types/service.ts';

export const openLoadBalancer: Check = {
  id: 'open-load-balancer',
  summary: 'A load balancer that accepts every source address.',
  *run({ estate }) {
    for (const subject of estate.all(service)) {
      const ports = entrancesOf(subject.form)
        .filter(({ via, mayBeInternal }) => via === 'its load balancer' && !mayBeInternal)
        .filter(({ sources }) => sources.some((range) => EVERY_ADDRESS.includes(range)))
        .map(({ port }) => port);
      if (ports.length === 0) continue;
      yield {
        subject,
        // A public service is often meant to be one. Where it is not, its drift carries the alarm.
        severity: 'info',
        title: `Load balancer ${subject.key} is open to all addresses`,
        detail: `It accepts ${ports.join(', ')} from any source.`,
        fix: 'Unless it is meant to be public, set load_balancer_source_ranges.',
      };
    }
  },
};
