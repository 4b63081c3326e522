import type { Check } from '../../policy/check.ts';
import { composerMismatch, distributedFirewall, FIREWALL_KEY } from './types/inventory.ts';
import { policyRule } from './types/policy-rule.ts';

const FIX =
  'In Service Composer, choose Synchronize Firewall Config. Applying again will not cure it: the provider reads only the policy.';

export const policyNotEnforced: Check = {
  id: 'policy-not-enforced',
  summary: 'The firewall enforces something other than what a Service Composer policy says.',
  *run({ estate }) {
    const firewall = estate.get(distributedFirewall, FIREWALL_KEY);
    if (firewall?.form.composer_status === 'out_of_sync') {
      yield {
        subject: firewall,
        involves: estate.all(policyRule),
        severity: 'high',
        title: 'Service Composer is out of sync with the firewall',
        detail: 'Its policies may not be what is enforced.',
        fix: FIX,
      };
    }
    for (const { name, parent, form } of estate.all(composerMismatch)) {
      const policy = parent && estate.at(parent);
      yield {
        subject: { type: policyRule.name, key: form.rule },
        key: policy?.key,
        severity: 'high',
        title: `Rule ${name} of ${policy?.name} is not enforced as written`,
        detail: `Its copy in the firewall ${form.difference}. Flows are worked out from the policy, so they may not hold for this rule.`,
        evidence: form.difference,
        fix: FIX,
      };
    }
  },
};
