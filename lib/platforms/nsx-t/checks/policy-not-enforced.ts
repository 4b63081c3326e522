import type { Check, CheckContext, Violation } from '../../../contract/check.ts';
import { compareText, listSome } from '../../../text.ts';
import { vmsOn } from '../firewall/bypasses.ts';
import { failedHost } from '../types/enforcement.ts';
import { gatewayPolicy, securityPolicy } from '../types/policy.ts';
import { firewallRule } from '../types/rule.ts';

export const policyNotEnforced: Check = {
  id: 'policy-not-enforced',
  summary: 'NSX failed to realize a policy, or to configure a host, so rules may not be enforced as written.',
  *run(context) {
    yield* failedPolicies(context);
    yield* failedHosts(context);
  },
};

function* failedPolicies({ estate }: CheckContext): Generator<Violation> {
  for (const policy of [...estate.all(securityPolicy), ...estate.all(gatewayPolicy)]) {
    if (!policy.form.realization_error) continue;
    yield {
      subject: policy,
      involves: estate.children(firewallRule, policy),
      severity: 'high',
      title: `NSX failed to realize policy ${policy.name}`,
      detail: `Its rules may not be enforced, so traffic that they decide is uncertain. NSX says: ${policy.form.realization_error}`,
      fix: "Open the policy's status in NSX, mend what it names, and publish the policy again.",
    };
  }
}

function* failedHosts({ estate }: CheckContext): Generator<Violation> {
  for (const host of estate.all(failedHost)) {
    const vms = vmsOn(host.form.hosts, estate);
    const workloads = vms.map(({ name }) => name).sort(compareText);
    const effect =
      vms.length > 0 ? `Rules may not be enforced on ${listSome(workloads, 5)}.` : 'No VM is known to run on it.';
    yield {
      subject: host,
      involves: vms,
      severity: vms.length > 0 ? 'high' : 'medium',
      title: `NSX failed to configure host ${host.name}`,
      detail: `${effect} NSX says: ${host.form.message || host.form.state}`,
      fix: 'Resolve the error under System > Fabric > Hosts in NSX. Until then, move its VMs to other hosts.',
      ...(vms.length > 0 && { workloads }),
    };
  }
}
