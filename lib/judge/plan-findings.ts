import { kindOfResource } from '../config/kinds.ts';
import type { Target } from '../config/schema.ts';
import type { ResourceType, Whereabouts } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import { nounOf } from '../estate/object-type.ts';
import { digestOf, findingId } from '../findings/identity.ts';
import { planCommand } from '../findings/quote.ts';
import type { PlannedCreate } from '../state/types.ts';
import type { JudgeContext } from './context.ts';
import type { Draft } from './finding.ts';
import { importParagraph } from './fix.ts';
import type { Reading } from './reading.ts';
import type { StateFilter } from './state-filter.ts';

/** A resource that the plan creates and no state holds: the apply never made it, or made it and never recorded it. */
function plannedDraft(
  { address, type, name, place = {} }: PlannedCreate,
  state: string | undefined,
  context: JudgeContext,
): Draft {
  const { target, platform, estate, comparison } = context;
  const resourceType = platform.resourceTypes.find(({ names }) => names.includes(type));
  const where = resourceType && whereToFind(resourceType, place, estate);
  const objectType = where?.type;
  const namesake =
    where &&
    estate
      .all(where.type)
      .find((live) => live.name === name && where.includes(live) && comparison.ownersOf(live).length === 0);
  const creationTrap = resourceType?.creationTrap ?? '';
  const draft = {
    id: findingId(target, 'missing', undefined, 'planned', state, address),
    digest: digestOf(namesake !== undefined),
    kind: 'missing',
    severity: 'medium',
    owner: { state, address },
    states: state ? [state] : [],
  } as const;
  if (!namesake || !objectType) {
    const wasLookedFor = name !== undefined && objectType !== undefined && context.unread.isFullyRead(objectType);
    return {
      ...draft,
      title: `${address} was planned, and ${wasLookedFor ? 'never made' : 'no state holds it'}`,
      detail: `The plan creates it, and no state holds it, whatever the apply printed. ${creationTrap}`.trim(),
      fix: `Plan and apply it again, then run this check again:\n\n${planCommand(address)}`,
    };
  }
  const importId = resourceType?.importId?.(namesake, estate);
  return {
    ...draft,
    title: `${address} was made, and never recorded`,
    detail: `No state holds it, yet a ${nounOf(objectType)} named ${namesake.name} exists. Applying again would clash with it, or make a second one.`,
    about: namesake,
    fix: importId
      ? `Import it:\n\n${importParagraph({ to: address, id: importId })}`
      : `Delete ${namesake.name} by hand, then plan and apply:\n\n${planCommand(address)}`,
  };
}

function whereToFind(type: ResourceType, place: Record<string, string>, estate: Estate): Whereabouts | undefined {
  if (type.whereToFind) return type.whereToFind(place, estate);
  return { type: type.object, includes: ({ builtIn }) => !builtIn };
}

/** Which planned resources this target's states hold. Nothing when a state that could hold one is unread. */
export function planOutcome(
  plan: readonly PlannedCreate[],
  target: Target,
  reading: Reading,
  filter: StateFilter,
  context: JudgeContext,
): { held: string[]; missing: Draft[] } | undefined {
  if (reading.stateProblems.some((problem) => filter.concernsStateProblem(problem, target))) return undefined;
  const states = reading.states.filter(({ uri }) => filter.includes(uri));
  const current = states.flatMap(({ instances }) => instances).filter(({ deposed }) => !deposed);
  const addresses = new Set(current.map(({ address }) => address));
  const planned = plan.filter(({ type }) => kindOfResource(type) === target.kind);
  // A plan names the alias, and not which of its instances.
  const alias = target.provider?.replace(/\[.*/, '');
  const isOwn = ({ provider }: PlannedCreate): boolean => !provider || !alias || provider === alias;
  const state = states.length === 1 ? states[0]?.uri : undefined;
  return {
    held: planned.map(({ address }) => address).filter((address) => addresses.has(address)),
    missing: planned
      .filter((create) => isOwn(create) && !addresses.has(create.address))
      .map((create) => plannedDraft(create, state, context)),
  };
}
