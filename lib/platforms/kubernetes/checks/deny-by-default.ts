import type { Check, Violation } from '../../../contract/check.ts';
import { outOfBudget } from '../../../contract/firewall-check.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { codeParagraph, hclString } from '../../../findings/quote.ts';
import type { Flow } from '../../../findings/schema.ts';
import { listSome } from '../../../text.ts';
import { isSystemNamespace } from '../origin.ts';
import { allowedBy, allTraffic } from '../traffic/allowances.ts';
import { coverOf } from '../traffic/cover.ts';
import { packetAt } from '../traffic/flows.ts';
import { type Gap, gapIn } from '../traffic/gaps.ts';
import { isolatedBy } from '../traffic/openings.ts';
import { caveatFor } from '../traffic/plugin-effects.ts';
import { findPoint } from '../traffic/search.ts';
import { DIRECTIONS, type Direction, POLICY_TYPES, type View, viewOf } from '../traffic/view.ts';
import { namespace } from '../types/namespace.ts';
import { networkPolicy } from '../types/network-policy.ts';

export const denyByDefault: Check = {
  id: 'deny-by-default',
  summary:
    'A namespace whose pods accept or send traffic that no policy asked for, or where a policy allows all of it.',
  *run({ estate, isFullyRead }) {
    if (!isFullyRead(networkPolicy)) {
      yield { problem: 'deny-by-default was not judged, because the network policies could not all be read.' };
      return;
    }
    for (const subject of estate.all(namespace)) {
      // No policy can be added to a namespace that is being deleted.
      if (isSystemNamespace(subject.key) || subject.form.terminating) continue;
      const view = viewOf(estate, subject.key);
      for (const direction of DIRECTIONS) {
        const gap = gapIn(view, direction);
        if (gap?.isUndecided)
          yield outOfBudget(`whether namespace ${subject.key} denies ${direction} by default`, subject);
        else if (gap)
          yield violation(
            subject,
            direction,
            gap,
            exampleOf(gap, view, direction, estate),
            caveatFor(estate, [subject.key]),
          );
      }
    }
  },
};

function violation(
  subject: LiveObject,
  direction: Direction,
  { allowAll }: Gap,
  flows: Flow[],
  caveat?: string,
): Violation {
  const doubt = caveat ? ` ${caveat}` : '';
  const common = { subject, key: direction, severity: direction === 'ingress' ? 'high' : 'medium', flows } as const;
  const names = allowAll.map(({ name }) => name).sort();
  if (names.length === 0) {
    return {
      ...common,
      changedBy: null,
      title: `Namespace ${subject.key} ${caveat ? 'may have' : 'has'} no default deny for ${direction}`,
      detail: `A pod that no policy selects ${direction === 'ingress' ? 'accepts traffic from' : 'may send to'} anywhere.${doubt}`,
      fix: `First allow what its pods need${direction === 'egress' ? ', DNS included' : ''}. Then add:\n\n${denyPolicy(subject.key, direction)}`,
    };
  }
  return {
    ...common,
    involves: allowAll,
    evidence: names,
    changedBy: allowAll[0]?.changedBy ?? null,
    title: `Namespace ${subject.key} ${caveat ? 'may be' : 'is'} open to all ${direction} through ${listSome(names)}`,
    detail: `Policies only add to each other, so one that allows everything undoes any default deny beside it.${doubt}`,
    fix: `Narrow or delete ${listSome(names)}. If no default deny is left after that, add:\n\n${denyPolicy(subject.key, direction)}`,
  };
}

function exampleOf({ allowAll: [policy] }: Gap, view: View, direction: Direction, estate: Estate): Flow[] {
  const point = policy
    ? findPoint(allowedBy(policy, view, direction).map((box) => [...allTraffic(view), ...box]))
    : findPoint([allTraffic(view)], coverOf(isolatedBy(view.policiesNear([]), direction)));
  const packet = typeof point === 'object' ? packetAt(point, view.namespace, direction, estate) : undefined;
  return packet ? [{ effect: 'allowed', ...packet, rule: policy?.key, ruleName: policy?.name }] : [];
}

function denyPolicy(name: string, direction: Direction): string {
  return codeParagraph(
    `resource "kubernetes_network_policy_v1" "deny_${direction}_${name.replace(/\W/g, '_')}" {`,
    '  metadata {',
    `    name      = "default-deny-${direction}"`,
    `    namespace = ${hclString(name)}`,
    '  }',
    '  spec {',
    '    pod_selector {}',
    `    policy_types = ["${POLICY_TYPES[direction]}"]`,
    '  }',
    '}',
  );
}
