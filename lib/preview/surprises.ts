// What an apply does that the configuration's diff does not show.

import type { TrafficEffect } from '../difference/traffic.ts';
import { refId } from '../estate/form.ts';
import { digestOf, findingId } from '../findings/identity.ts';
import { codeParagraph } from '../findings/quote.ts';
import { worstOf } from '../findings/severity.ts';
import type { Part } from '../firewall/model.ts';
import type { JudgeContext } from '../judge/context.ts';
import type { Draft } from '../judge/finding.ts';
import { declarers } from '../judge/ownership.ts';
import { isDeny } from '../judge/recall/edit-finding.ts';
import { severityOfTraffic } from '../judge/severity.ts';
import { withoutIndexes } from '../state/formats/address.ts';
import type { PlannedChange } from '../state/plan-changes.ts';
import type { Outlook } from './outlook.ts';
import type { PlannedDifference } from './overlay.ts';

const REMOVES_DENY = 'removes-hand-made-deny';
const OPENS_FIREWALL = 'destroy-opens-firewall';

type Wording = Pick<Draft, 'check' | 'severity' | 'title' | 'detail' | 'fix'>;

export function draftSurprises(
  changes: readonly PlannedChange[],
  { differences, effects, after }: Outlook,
  before: JudgeContext,
  state: string | undefined,
): Draft[] {
  const declarerOf = declarers(before);
  const draft = (wording: Wording, { address }: PlannedChange, subject?: string): Draft => ({
    ...wording,
    id: findingId(before.target, 'policy', wording.check, subject ?? `${state} ${address}`),
    digest: digestOf(wording.severity),
    kind: 'policy',
    owner: { state, address },
    states: state ? [state] : [],
  });

  const ofObjects = differences.flatMap((difference): Draft[] => {
    const { before: object, change, isCollateral } = difference;
    if (!object || !before.firewall) return [];
    const effect = effects.get(difference);
    const [was, is] = [
      before.firewall.translation.partsOf(object),
      after.firewall?.translation.partsOf(difference.after),
    ];
    const declarer = declarerOf(object);
    const isUndeclared = isCollateral || (!declarer && before.comparison.ownersOf(object).length > 0);
    let wording: Wording | undefined;
    if (was.some(isDefaultDeny) && !is?.some(isDefaultDeny) && dropsSomething(change)) {
      wording = firewallOpened(change, `opens all that the default rule ${object.name} denies`);
    } else if (effect?.takesFirewallAway && change.action === 'delete') {
      wording = firewallOpened(change, `switches the firewall of ${object.name} off`);
    } else if (!difference.after && isUndeclared && !object.builtIn && was.some(isDeny)) {
      wording = denyRemoved(difference, effect, declarer?.address);
    }
    if (!wording) return [];
    const { changedBy } = object;
    return [
      { ...draft(wording, change, refId(object)), subject: object, about: object, flows: effect?.flows, changedBy },
    ];
  });

  const told = new Set(ofObjects.map(({ owner }) => owner?.address));
  const ofResources = changes.flatMap((change) => {
    const loss =
      change.action === 'delete' && !told.has(change.address) && before.platform.planning?.lossOnDestroy?.(change);
    return loss ? draft(firewallOpened(change, loss), change) : [];
  });
  return [...ofObjects, ...ofResources];
}

function isDefaultDeny(part: Part): boolean {
  return isDeny(part) && part.part === 'rule' && part.role === 'default';
}

/** It destroys the resource, or one of its blocks. An author who writes "ALLOW" sees that in the diff. */
function dropsSomething({ action, before = {}, after = {} }: PlannedChange): boolean {
  const isShorter = ([name, blocks]: [string, unknown]): boolean =>
    Array.isArray(blocks) && Array.isArray(after[name]) && after[name].length < blocks.length;
  return action === 'delete' || Object.entries(before).some(isShorter);
}

function firewallOpened({ action, address }: PlannedChange, loss: string): Wording {
  const forget = [
    'If Terraform should only stop managing it, forget it instead, which leaves it as it is:',
    codeParagraph(
      'removed {',
      `  from = ${withoutIndexes(address)}`,
      '  lifecycle {',
      '    destroy = false',
      '  }',
      '}',
    ),
  ];
  return {
    check: OPENS_FIREWALL,
    severity: 'critical',
    title: `${action === 'delete' ? 'Destroying' : 'Dropping a block of'} ${address} ${loss}`,
    detail: "The provider does this by itself, and the configuration's diff does not show it.",
    fix: action === 'delete' ? forget.join('\n\n') : 'Keep the block that sets the default rule.',
  };
}

function denyRemoved(
  { before, change }: PlannedDifference,
  effect: TrafficEffect | undefined,
  declarer?: string,
): Wording {
  const isAnothers = declarer !== undefined && declarer !== (change.formerAddress ?? change.address);
  return {
    check: REMOVES_DENY,
    severity: worstOf(['low', effect && severityOfTraffic(effect)]),
    title: `The apply removes the ${isAnothers ? `deny ${before?.name} of ${declarer}` : `hand-made deny ${before?.name}`}`,
    detail: `${change.address} does not declare it, so the configuration's diff does not show its loss.`,
    fix: 'Ask whoever made it whether it is still needed. If it is, add it to the configuration, and plan again. If not, waive this finding, or delete the rule first.',
  };
}
