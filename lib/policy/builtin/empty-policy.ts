import { about, firewallCheck } from '../../contract/firewall-check.ts';
import type { Policy } from '../../firewall/model.ts';

export function isUnbound({ appliesTo }: Policy): boolean {
  if (appliesTo === 'any' || appliesTo.negated) return false;
  return [appliesTo.groups, appliesTo.workloads, appliesTo.addresses].every((list) => !list?.length);
}

export const emptyPolicy = firewallCheck(
  'empty-policy',
  'A policy has no rules, or is bound to nothing.',
  function* (engine, { ownersOf }) {
    const withRules = new Set(engine.partsOf('rule').map(({ policy }) => policy));
    for (const policy of engine.partsOf('policy')) {
      const faults = [
        ...(withRules.has(policy.id) ? [] : [{ fault: 'has no rules', cure: 'add its rules' }]),
        ...(isUnbound(policy) ? [{ fault: 'is bound to no group', cure: 'bind it to the groups that it is for' }] : []),
      ];
      if (policy.builtIn || faults.length === 0) continue;
      const isDeclared = policy.origin !== undefined && ownersOf(policy.origin).length > 0;
      yield {
        ...about(policy),
        severity: isDeclared ? 'medium' : 'low',
        title: `Policy ${policy.name} ${faults.map(({ fault }) => fault).join(' and ')}`,
        detail: `It protects nothing${isDeclared ? ', although Terraform applied it without an error' : ''}.`,
        fix: `Remove the policy, or ${faults.map(({ cure }) => cure).join(' and ')}.`,
        evidence: faults.map(({ fault }) => fault),
      };
    }
  },
);
