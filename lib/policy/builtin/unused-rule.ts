import type { Check } from '../../contract/check.ts';
import { firewallCheck, objectsBehind, policyNameOf } from '../../contract/firewall-check.ts';
import { daysAfter } from '../../dates.ts';
import type { ObjectRef } from '../../estate/form.ts';

const DAYS = 90;

export const UNUSED_RULE = {
  id: 'unused-rule',
  summary: `An enabled rule has had no hits for ${DAYS} days. It needs \`hitCounts\` and \`reports\`.`,
};

/** `quietSince` gives the time from which a rule's count has stood still. */
export function unusedRule(quietSince: (rule: ObjectRef) => string | undefined, now: Date): Check {
  return firewallCheck(UNUSED_RULE.id, UNUSED_RULE.summary, function* (engine) {
    const reported = new Set<string>();
    for (const rule of engine.partsOf('rule')) {
      const { id, name, origin, action, enabled, role } = rule;
      const since = origin && enabled && !role && !reported.has(id) ? quietSince(origin) : undefined;
      if (!since || daysAfter(new Date(since), DAYS) > now) continue;
      reported.add(id);
      const isDeny = action === 'deny';
      yield {
        subject: origin,
        involves: objectsBehind(engine, [rule]),
        severity: isDeny ? 'info' : 'low',
        title: `Rule ${name} in ${policyNameOf(engine, rule)} has had no hits since ${since.slice(0, 10)}`,
        fix: isDeny
          ? 'A deny that nothing tries may still be wanted. Keep it, unless what it guards is gone.'
          : 'Ask its owner whether it serves something rare, such as a failover or the year end. If not, disable it, and remove it later.',
      };
    }
  });
}
