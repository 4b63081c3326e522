import { isDeepStrictEqual } from 'node:util';
import { withoutFields } from '../contract/claims.ts';
import { pairChildren } from '../drift/pairing.ts';
import { DriftwallError } from '../errors.ts';
import type { Estate } from '../estate/estate.ts';
import { type LiveObject, type ObjectRef, refId } from '../estate/form.ts';
import { type Attributes, nounOf } from '../estate/object-type.ts';
import { pick, recordsAt } from '../json.ts';
import { isMainClaim, type PlannedChildren, type PlannedClaim } from './claims.ts';
import { factsSetBy, withFactsUnknown } from './facts.ts';
import { inlineSteps } from './inline.ts';
import { plannedObject, type Step } from './planned-object.ts';
import type { PlannedResource } from './resource.ts';

function refOf({ type, key }: PlannedClaim): ObjectRef {
  return { type: type.name, key };
}

/** What destroying a resource does. Its objects go, with all that they hold, unless it had only adopted them. */
export function destroySteps(resource: PlannedResource): Step[] {
  const { change, type, earlier, live } = resource;
  const { estate, platform } = live;
  const remains = platform.planning?.applied?.({ type: change.type, before: change.before }, estate);
  if (remains) return applySteps(resource, remains, estate);

  const withChildren = (step: Step & { before: LiveObject }): Step[] => [
    step,
    ...platform.objectTypes.flatMap((child) =>
      estate
        .children(child, step.before)
        .flatMap((before) => withChildren({ type: child, before, isCollateral: !resource.declares(before) })),
    ),
  ];
  return earlier
    .filter((claim) => isMainClaim(claim, earlier, type) || !claim.type.inventory)
    .flatMap((claim) => {
      const before = estate.at(refOf(claim));
      if (before?.builtIn && !claim.type.inventory) {
        throw new DriftwallError(`driftwall does not know what a destroy leaves of a built-in ${nounOf(claim.type)}.`);
      }
      return before ? withChildren({ type: claim.type, before }) : [];
    });
}

/** What it takes for a resource to have these attributes. `cleared` is the estate once the plan's destroys are done. */
export function applySteps(resource: PlannedResource, attributes: Attributes, cleared: Estate): Step[] {
  const { change, type, live } = resource;
  const claims = resource.claimsFor(attributes, cleared);
  return claims.flatMap((claim) => {
    const [before, base] = [live.estate.at(refOf(claim)), cleared.at(refOf(claim))];
    const earlier = resource.earlier.find((each) => refId(refOf(each)) === refId(refOf(claim)));
    if (!base && claim.type.inventory && claim.children) {
      throw new DriftwallError(`Its ${nounOf(claim.type)} was not read, or is not there yet.`);
    }
    const object = plannedObject(base && earlier ? withoutBlindSpots(claim, earlier, attributes) : claim, base);
    const name = base && earlier?.name === claim.name ? base.name : claim.name;
    const isMain = isMainClaim(claim, claims, type);
    const facts = isMain ? factsSetBy(claim.type, attributes, base && change.before) : {};
    const placed = {
      ...object,
      form: { ...object.form, ...facts },
      name,
      position: claim.position ?? (base ? base.position : lastPlace(claim, cleared)),
    };
    const settle = isMain ? live.platform.planning?.settle : undefined;
    const after = settle?.(placed, { type: change.type, before: change.before, after: attributes }, cleared) ?? placed;
    const children = (claim.children ?? []).flatMap((list, index) => {
      // The provider sends a list only when it has changed.
      const isUntouched = base && change.action === 'update' && isSame(list, earlier?.children?.[index]);
      return isUntouched ? [] : childSteps(resource, list, after, attributes, cleared);
    });
    return [
      { type: claim.type, before, after: base ? after : withFactsUnknown(after, claim.type, attributes) },
      ...children,
    ];
  });
}

/** A field for which the provider has no attribute keeps its live value, although drift expects it to be unset. */
function withoutBlindSpots(claim: PlannedClaim, earlier: PlannedClaim, attributes: Attributes): PlannedClaim {
  const { fields, blank } = claim.type;
  const blind = Object.entries(fields).filter(
    ([name, { compare, state = name }]) =>
      compare === 'always' &&
      typeof state === 'string' &&
      pick(attributes, state) === undefined &&
      [claim, earlier].every(({ form }) => isDeepStrictEqual(form[name], blank[name])),
  );
  return { ...claim, form: withoutFields(claim, ...blind.map(([name]) => name)).form };
}

function lastPlace({ type, parent }: PlannedClaim, estate: Estate): number | undefined {
  return parent && estate.children(type, parent).reduce((last, { position = 0 }) => Math.max(last, position), 0) + 1;
}

function isSame(list: PlannedChildren, earlier: PlannedChildren | undefined): boolean {
  const hasUnknown = ({ doubts }: PlannedClaim): boolean =>
    [...doubts.values()].some(({ cause }) => cause === 'unknown');
  const formsOf = (children?: PlannedChildren): unknown => children?.claims.map(({ form }) => form);
  return !list.isUnknown && !list.claims.some(hasUnknown) && isDeepStrictEqual(formsOf(list), formsOf(earlier));
}

function childSteps(
  resource: PlannedResource,
  list: PlannedChildren,
  { type, key }: LiveObject,
  attributes: Attributes,
  cleared: Estate,
): Step[] {
  const { estate, platform } = resource.live;
  const parent = { type, key };
  const siblings = estate.children(list.type, parent);
  const earlier = resource.earlier
    .flatMap((claim) => (claim.key === key ? (claim.children ?? []) : []))
    .filter(({ attribute }) => attribute === list.attribute);
  const named = new Set(list.ordered ? [] : list.claims.map((claim) => claim.key));
  const held = new Set([
    ...earlier.flatMap((each) => pairChildren(each, siblings).flatMap(({ live }) => live ?? [])),
    ...siblings.filter((live) => list.owns(live) || named.has(live.key)),
  ]);
  return inlineSteps(list, {
    parent,
    siblings,
    held,
    areRemade: [...held].some((live) => !cleared.at(live)),
    ranks: platform.planning?.ranks?.(recordsAt(attributes, list.attribute)),
    newId: resource.newId,
  }).map((step) => (step.before && !step.after ? { ...step, isCollateral: !resource.declares(step.before) } : step));
}
