import { groupBy } from '../../collections.ts';
import type { Check, CheckContext, Violation } from '../../contract/check.ts';
import { objectsBehind } from '../../contract/firewall-check.ts';
import { keptInOrder } from '../../difference/order.ts';
import { worstOf } from '../../findings/severity.ts';
import { severityOfEffect } from '../../firewall/effect.ts';
import { rulesAsWritten } from './firewall/composer.ts';
import { composerMismatch } from './types/composer-mismatch.ts';
import { distributedFirewall, FIREWALL_KEY } from './types/inventory.ts';
import { policyRule } from './types/policy-rule.ts';
import { SYNCHRONIZE } from './types/provider.ts';
import { securityPolicy } from './types/security-policy.ts';

export const policyNotEnforced: Check = {
  id: 'policy-not-enforced',
  summary: 'The firewall enforces something other than what a Service Composer policy says, or could not be published.',
  *run(context) {
    yield* outOfSync(context);
    yield* unpublished(context);
    yield* movedSections(context);
    yield* editedCopies(context);
  },
};

function* outOfSync({ estate }: CheckContext): Generator<Violation> {
  const firewall = estate.get(distributedFirewall, FIREWALL_KEY);
  if (firewall?.form.composer_status === 'out_of_sync') {
    yield {
      subject: firewall,
      involves: estate.all(policyRule),
      severity: 'high',
      title: 'Service Composer is out of sync with the firewall',
      detail: 'Its policies may not be what is enforced.',
      fix: SYNCHRONIZE,
    };
  }
}

function* unpublished({ estate }: CheckContext): Generator<Violation> {
  const firewall = estate.get(distributedFirewall, FIREWALL_KEY);
  for (const where of firewall?.form.unpublished_on ?? []) {
    yield {
      subject: firewall,
      key: where,
      involves: estate.all(policyRule),
      severity: 'high',
      title: `The firewall could not be published to ${where}`,
      detail: 'Its VMs keep whichever rules they had before.',
      fix: 'Resolve its error under Host Preparation in NSX, then choose Force Sync Services for its cluster.',
    };
  }
}

function* movedSections({ estate }: CheckContext): Generator<Violation> {
  const published = estate
    .all(securityPolicy)
    .filter(({ form }) => form.section_position !== null)
    .sort((a, b) => Number(a.form.section_position) - Number(b.form.section_position));
  const kept = keptInOrder(published.map(({ form }) => -form.precedence));
  for (const policy of published.filter((_, index) => !kept.has(index))) {
    yield {
      subject: policy,
      severity: 'high',
      title: `Policy ${policy.name} is not enforced in the order of its precedence`,
      detail: 'Its section stands elsewhere in the firewall. Flows are worked out from where it stands.',
      fix: SYNCHRONIZE,
    };
  }
}

function* editedCopies({ estate, firewall: engine }: CheckContext): Generator<Violation> {
  const mismatches = estate.all(composerMismatch);
  const parts = groupBy((mismatches.length > 0 && engine?.partsOf('rule')) || [], ({ origin }) => origin?.key);
  for (const { name, parent, form } of mismatches) {
    const [policy, rule] = [parent && estate.at(parent), estate.get(policyRule, form.rule)];
    if (!policy || !rule) continue;
    const enforced = (parts.get(rule.key) ?? []).filter((part) => part.policy === policy.key);
    const written = rulesAsWritten(rule, estate).filter((part) => part.policy === policy.key);
    const effect = form.policy_has_drifted ? undefined : engine?.effectOf({ removed: enforced, added: written });
    const { rule: _, ...copy } = form;
    yield {
      subject: rule,
      key: policy.key,
      involves: engine && objectsBehind(engine, [...enforced, ...written]),
      severity: worstOf([
        rule.form.action === 'allow' && effect ? 'medium' : 'high',
        effect && severityOfEffect(effect),
      ]),
      title: `Rule ${name} of ${policy.name} is not enforced as written`,
      detail: `Its copy in the firewall ${form.difference}.${form.policy_has_drifted ? ' Flows are worked out from the policy.' : ''}`,
      flows: effect?.flows,
      evidence: copy,
      fix: SYNCHRONIZE,
    };
  }
}
