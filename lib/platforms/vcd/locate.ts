import type { ResourceType, Whereabouts } from '../../drift/types.ts';
import { DriftwallError } from '../../errors.ts';
import { type Estate, indexOn } from '../../estate/estate.ts';
import type { LiveObject } from '../../estate/form.ts';
import { type Attributes, nounOf, type ObjectType } from '../../estate/object-type.ts';
import { textAt } from '../../json.ts';
import { isSystemOrg, isVdcGroup, sameName, type UrnType, urnIn } from './ids.ts';
import { organizationOf } from './types/organization.ts';

/** What state knows of an object. Old providers made its name its id. */
export interface Reference {
  id?: unknown;
  href?: unknown;
  name: string;
  vdc?: string;
}

export function referenceIn(attributes: Attributes): Reference {
  const { id, href } = attributes;
  return { id, href, name: textAt(attributes, 'name') || String(id), vdc: textAt(attributes, 'vdc') };
}

/** Gives the key of the object that a reference means or, when there is none, a key that nothing has. */
export type Locator = (reference: Reference, estate: Estate) => string;

/** `type` has a `vdc` field, which is empty where the API does not say. */
export function locatorOf(type: ObjectType, urnType: UrnType): Locator {
  const byName = indexOn(type, ({ name }) => [name]);

  return ({ id, href, name, vdc: ownVdc }, estate) => {
    const [urn, linked] = [urnIn(urnType, id), urnIn(urnType, href)];
    if (urn) return urn;
    if (linked && estate.get(type, linked)) return linked;

    const vdc = ownVdc || organizationOf(estate).default_vdc;
    const namesakes = estate.find(byName, name);
    const [found, rival] = namesakes.filter((live) => mayBeIn(vdc, live));
    if (rival) {
      throw new DriftwallError(
        `its state has only a name, and more than one ${nounOf(type)} is named ${name}. Set vdc on the target.`,
      );
    }
    if (!found && !ownVdc && namesakes[0] && !organizationOf(estate).vdcs.some((known) => sameName(known, vdc))) {
      throw new DriftwallError(
        `nothing was found in VDC ${vdc}, and ${nounOf(type)} ${name} is in VDC ${namesakes[0].form.vdc}. Check the target's vdc.`,
      );
    }
    return found?.key ?? [vdc, name].filter(Boolean).join('/');
  };
}

/** Where a plan puts an object of a type that has a `vdc` field. */
export function inPlannedVdc(type: ObjectType): (place: Record<string, string>, estate: Estate) => Whereabouts {
  return (place, estate) => {
    const vdc = place.vdc ?? organizationOf(estate).default_vdc;
    return { type, includes: (live) => !live.builtIn && mayBeIn(vdc, live) };
  };
}

function mayBeIn(vdc: string, { form }: LiveObject): boolean {
  // The networks of a VDC group serve each of its VDCs.
  const isShared = isVdcGroup(form.owner_id);
  return !vdc || !form.vdc || isShared || sameName(String(form.vdc), vdc);
}

export function isInOrg(attributes: Attributes, org: string): boolean {
  const own = textAt(attributes, 'org');
  return !own || isSystemOrg(org) || sameName(own, org);
}

/** A tenant's lists lack what other organizations have, so such resources are unchecked, not missing. */
export function withinOrg(type: ResourceType): ResourceType {
  return {
    ...type,
    claim(instance, context) {
      const { attributes } = instance;
      const claims = [type.claim(instance, context)].flat();
      if (isInOrg(attributes, organizationOf(context.estate).name)) return claims;
      const isHere = claims.some(({ type, key }) => key === attributes.id && context.estate.get(type, key));
      return isHere ? claims : [];
    },
  };
}
