import type { TrafficEffect } from '../difference/traffic.ts';
import { nounOf } from '../estate/object-type.ts';
import type { EstateChange, Flow } from '../findings/schema.ts';
import type { JudgeContext } from '../judge/context.ts';
import { estateChangeOf } from '../judge/estate-change.ts';
import { shownChanges } from '../judge/sensitive.ts';
import type { PlannedChange } from '../state/plan-changes.ts';
import type { ResourceInstance } from '../state/types.ts';
import { capitalize, listSome } from '../text.ts';
import { weightyFields } from './bounds.ts';
import { Candidates } from './candidates.ts';
import type { Outlook } from './outlook.ts';
import type { Ground, PlannedDifference } from './overlay.ts';
import { instanceOf } from './resource.ts';

/** A change as an instance that holds all of its sides, so that what hides a state's secrets hides the plan's too. */
export function withMarks(change: PlannedChange): ResourceInstance {
  const { recorded, before, after, sensitive } = change;
  return { ...instanceOf(change, { recorded, before, after }), sensitive };
}

/** Each object that the plan alters, with the traffic that this opens and closes. */
export function plannedChanges(
  changes: readonly PlannedChange[],
  outlook: Outlook,
  ground: Ground,
  before: JudgeContext,
): EstateChange[] {
  const { after, effects } = outlook;
  const candidates = new Candidates(changes.filter((change) => !outlook.unjudged.has(change)));
  const examples = candidates.examples(ground, before);
  // A deleted rule is still told by the name of its deleted policy.
  const estate = after.estate.edited(outlook.differences.flatMap(({ after, undo }) => (after ? [] : undo.slice(0, 1))));

  const worthTelling = outlook.differences.filter((one) => !one.type.internal || effects.get(one)?.flows.length);
  return worthTelling.map((difference) => {
    const { type, change } = difference;
    const effect = withExamples(effects.get(difference), examples, !after.firewall && !!after.partialFirewall);
    const instance = withMarks(change);
    const shown = shownChanges({ kind: 'changed', type, instance, changes: [...difference.changes], undo: [] });
    const owner = { state: ground.state, address: change.address };
    const told = estateChangeOf({ ...difference, changes: shown }, effect, { target: after.target, estate, owner });
    const notes = [
      told.detail ?? (effect ? undefined : withoutEffectText(difference, after)),
      unknownText(weightyFields(difference, after.platform.planning), candidates.of(difference)),
      ...notesOn(difference, outlook),
    ];
    const isAsItWas = told.action === 'update' && shown.length === 0;
    const verb = change.action === 'replace' ? 'is replaced by its like' : 'stays as it is';
    return {
      ...told,
      title: isAsItWas ? `${capitalize(nounOf(type))} ${told.object.name} ${verb}` : told.title,
      detail: notes.filter(Boolean).join(' ') || undefined,
    };
  });
}

function withExamples(
  effect: TrafficEffect | undefined,
  examples: ReadonlyMap<string, Flow[]>,
  isPartial: boolean,
): TrafficEffect | undefined {
  if (!effect) return undefined;
  const doubtful = effect.flows.find(({ effect, certain }) => effect === 'opened' && certain === false);
  const { rule = '', ruleName } = doubtful ?? {};
  const likely = examples.get(rule)?.map((flow) => ({ ...flow, rule, ruleName })) ?? [];
  const isRepeat = (flow: Flow): boolean =>
    likely.some(
      ({ from, to, service }) => from.ip === flow.from.ip && to.ip === flow.to.ip && service === flow.service,
    );
  const flows = [...effect.flows.filter((flow) => flow.certain !== false), ...likely];
  flows.push(...effect.flows.filter((flow) => flow.certain === false && !isRepeat(flow)));
  return { ...effect, flows: isPartial ? flows.map((flow) => ({ ...flow, certain: false })) : flows };
}

function withoutEffectText({ before, after }: PlannedDifference, context: JudgeContext): string | undefined {
  const { firewall, platform } = context;
  if (!firewall && !platform.traffic) return undefined;
  const isContainer = !before && firewall?.translation.partsOf(after).length;
  return isContainer ? 'It has no effect on traffic by itself.' : 'It has no effect on traffic.';
}

function unknownText(fields: readonly string[], candidates: readonly string[]): string | undefined {
  if (fields.length === 0) return undefined;
  const mentioned =
    candidates.length > 0 ? ` The configuration names ${listSome(candidates)} there, and may add more.` : '';
  return `Its ${listSome(fields)} cannot be known from this plan, so it may hold anything.${mentioned}`;
}

/** These are about the resource, and would only repeat on each of its inline rules. */
function notesOn({ change, type, after }: PlannedDifference, { stale, uncompared }: Outlook): (string | undefined)[] {
  const beyond = uncompared.get(change);
  const isOwnObject = after && !type.name.endsWith('rule');
  return [
    stale.has(change) ? 'The plan is stale here.' : undefined,
    beyond && `It also changes ${listSome(beyond)}, which driftwall does not compare.`,
    change.leavesGap && isOwnObject
      ? 'It is deleted before it is made again, so for a moment it is not there.'
      : undefined,
  ];
}
