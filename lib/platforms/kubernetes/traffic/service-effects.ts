import { groupBy } from '../../../collections.ts';
import type { Difference, SearchedEffect, TrafficContext } from '../../../difference/types.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Flow } from '../../../findings/schema.ts';
import { isGoverned, namespaceOf } from '../lookups.ts';
import type { ServiceForm } from '../types/service.ts';
import { coverOf } from './cover.ts';
import { addressAt, addresses, outside, PEER } from './dimensions.ts';
import { type Entrance, entrancesOf } from './exposure.ts';
import { caveatFor } from './plugin-effects.ts';
import { type Box, type Constraint, findPoint } from './search.ts';

interface Opening {
  entrance: Entrance;
  from: string;
  isFromOutside: boolean;
}

export const LEADS_ELSEWHERE = 'leads its clients to other pods or ports';

/** Which clients beyond the cluster can newly reach a service's pods, and which no longer can. */
export function effectOfService(
  { before, after }: Difference,
  { estate, internal }: TrafficContext,
): SearchedEffect | undefined {
  const subject = (after ?? before) as LiveObject;
  const [was, is] = [before?.form, after?.form] as (ServiceForm | undefined)[];
  const [earlier, later] = [was ? entrancesOf(was) : [], is ? entrancesOf(is) : []];
  if (earlier.length + later.length === 0) return undefined;

  const newWay = firstOpening(earlier, later, internal);
  // An entrance that now leads to other pods, or to another port on them, is a new way in to those.
  const unturned = earlier.filter(({ port }) => !was || !is || !leadsElsewhere(was, is, port));
  const anyWay = unturned.length < earlier.length ? firstOpening(unturned, later, internal) : newWay;
  const opened = newWay && (newWay.isFromOutside || !anyWay?.isFromOutside) ? newWay : anyWay;
  const closed = firstOpening(later, earlier, internal);

  const caveat = isGoverned(estate, namespaceOf(subject), 'Ingress')
    ? "The namespace's network policies may still keep this traffic from the pods."
    : caveatFor(estate, [namespaceOf(subject)]);
  const flowOf = (effect: Flow['effect'], { entrance, from }: Opening): Flow => ({
    effect,
    from: { ip: from },
    to: { name: entrance.via === 'a node port' ? `any node, for ${subject.key}` : subject.key, ip: entrance.ip },
    service: entrance.service,
    ...((caveat || entrance.via === 'a node port') && { certain: false }),
  });
  const way = newWay && `open${newWay.isFromOutside ? ' to outside' : ''} through ${newWay.entrance.via}`;
  return {
    flows: [...(opened ? [flowOf('opened', opened)] : []), ...(closed ? [flowOf('closed', closed)] : [])],
    opensFromOutside: opened?.isFromOutside ?? false,
    undecided: false,
    phrase: opened && (opened === newWay ? `is ${before ? 'newly ' : ''}${way}` : LEADS_ELSEWHERE),
    caveat: opened && caveat,
  };
}

/** A rollout moves a service from one revision of its pods to the next by this label. */
const REVISION = /pod-template-hash$/;

/** A selector that only asks for more labels leads to some of the same pods. No selector leads wherever someone says. */
function leadsElsewhere(was: ServiceForm, is: ServiceForm, port: string): boolean {
  const [wanted, wants] = [Object.entries(was.selector), Object.entries(is.selector)];
  const isNarrower =
    wanted.length > 0
      ? wanted.every(([key, value]) => is.selector[key] === value || REVISION.test(key))
      : !wants.length;
  return !isNarrower || was.port[port]?.target_port !== is.port[port]?.target_port;
}

/** A client that can use an entrance of `after`, and could not `before`. One from outside comes first. */
function firstOpening(
  before: readonly Entrance[],
  after: readonly Entrance[],
  internal: readonly string[],
): Opening | undefined {
  if (after.length === 0) return undefined;
  const [beyond, within] = [outside(internal), addresses(internal)];
  const clientsOf = ({ sources, mayBeInternal, ip }: Entrance): Constraint[] => {
    const isPrivate = mayBeInternal || (ip !== undefined && findPoint([[addresses([ip]), within]]));
    return isPrivate ? [within, addresses(sources)] : [addresses(sources)];
  };
  const earlier = groupBy(before, identityOf);
  const openingWithin = (scope: Box): Opening | undefined => {
    for (const entrance of after) {
      // An entrance has one earlier version at most, so this is always decided.
      const point = findPoint(
        [[...scope, ...clientsOf(entrance)]],
        coverOf(earlier.get(identityOf(entrance))?.map(clientsOf) ?? []),
      );
      if (typeof point !== 'object') continue;
      return { entrance, from: addressAt(point.get(PEER) as bigint), isFromOutside: scope.length > 0 };
    }
    return undefined;
  };
  return openingWithin([beyond]) ?? openingWithin([]);
}

function identityOf({ via, port, ip }: Entrance): string {
  return `${via} ${port} ${via === 'an external IP' ? ip : ''}`;
}
