import type { ResourceType, Whereabouts } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import { nounOf } from '../estate/object-type.ts';
import { digestOf, findingId } from '../findings/identity.ts';
import { planCommand } from '../findings/quote.ts';
import type { Finding } from '../findings/schema.ts';
import type { PlannedCreate } from '../state/types.ts';
import type { JudgeContext } from './context.ts';
import { importAs } from './fix.ts';

/** A resource that the plan creates and no state holds: the apply never made it, or made it and never recorded it. */
export function plannedFinding(
  { address, type, name, place = {} }: PlannedCreate,
  state: string | undefined,
  context: JudgeContext,
): Finding {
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
  const finding = {
    id: findingId(target, 'missing', undefined, 'planned', state, address),
    digest: digestOf(namesake !== undefined),
    kind: 'missing',
    severity: 'medium',
    target,
    state,
    address,
  } as const;
  if (!namesake || !objectType) {
    const wasLookedFor = name !== undefined && objectType !== undefined && context.unread.isFullyRead(objectType);
    return {
      ...finding,
      title: `${address} was planned, and ${wasLookedFor ? 'never made' : 'no state holds it'}`,
      detail: `The plan creates it, and no state holds it, whatever the apply printed. ${creationTrap}`.trim(),
      fix: `Plan and apply it again, then run this check again:\n\n${planCommand(address)}`,
    };
  }
  const importId = resourceType?.importId?.(namesake, estate);
  return {
    ...finding,
    title: `${address} was made, and never recorded`,
    detail: `No state holds it, yet a ${nounOf(objectType)} named ${namesake.name} exists. Applying again would clash with it, or make a second one.`,
    object: { type: namesake.type, id: namesake.id, name: namesake.name },
    fix: importId
      ? `Import it:\n\n${importAs(address, importId)}`
      : `Delete ${namesake.name} by hand, then plan and apply:\n\n${planCommand(address)}`,
  };
}

function whereToFind(type: ResourceType, place: Record<string, string>, estate: Estate): Whereabouts | undefined {
  if (type.whereToFind) return type.whereToFind(place, estate);
  return { type: type.object, includes: ({ builtIn }) => !builtIn };
}
