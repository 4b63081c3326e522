import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Flow } from '../../../findings/schema.ts';
import { compareSeverity } from '../../../findings/severity.ts';
import { namespaceOf, policiesIn } from '../lookups.ts';
import { assessLifecycle, hasChanged } from '../types/metadata.ts';
import type { ServiceForm } from '../types/service.ts';
import { addressAt, addresses, outside, PEER } from './dimensions.ts';
import { type Entrance, entrancesOf } from './exposure.ts';
import { governs } from './policies.ts';
import { type Box, type Constraint, findPoint } from './search.ts';

interface Opening {
  entrance: Entrance;
  from: string;
  severity: 'critical' | 'high';
}

/** Annotations that configure a load balancer are no mere labels. */
const BEHAVIOUR_KEY = /(?:service(?:\.beta)?\.kubernetes\.io|load-balancer|metallb)/;

export function assessService(drift: Drift, context: AssessmentContext): Assessment | undefined {
  if (drift.cause) return undefined;
  const subject = (drift.live ?? drift.expected) as LiveObject;
  const [now = [], before = []] = [drift.live, drift.expected].map(
    (each) => each && entrancesOf(each.form as ServiceForm),
  );
  const [opened] = openings(before, now, context.internal);
  const [closed] = openings(now, before, context.internal);
  const isFiltered = policiesIn(context.estate, namespaceOf(subject)).some((policy) => governs(policy, 'ingress'));
  const flowOf = (effect: Flow['effect'], { entrance, from }: Opening): Flow => ({
    effect,
    from: { ip: from },
    to: { name: entrance.via === 'a node port' ? `any node, for ${subject.key}` : subject.key, ip: entrance.ip },
    service: entrance.service,
    ...((isFiltered || entrance.via === 'a node port') && { certain: false }),
  });
  const flows = [...(opened ? [flowOf('opened', opened)] : []), ...(closed ? [flowOf('closed', closed)] : [])];

  if (opened) {
    const lead = drift.kind === 'unmanaged' ? 'is not in Terraform, and is' : 'is newly';
    return {
      severity: opened.severity,
      title: `Service ${subject.key} ${lead} open${opened.severity === 'critical' ? ' to outside' : ''} through ${opened.entrance.via}`,
      detail: isFiltered ? "The namespace's network policies may still keep this traffic from the pods." : undefined,
      flows,
    };
  }
  if (now.length > 0 && hasChanged(drift, 'selector')) {
    return { severity: 'high', title: `Exposed service ${subject.key} now leads to other pods`, flows };
  }
  const changesBehaviour = closed || drift.changes.some(({ attribute }) => BEHAVIOUR_KEY.test(attribute));
  return { ...assessLifecycle(drift), ...(changesBehaviour && { severity: 'medium' }), flows };
}

/** For each entrance of `after`, a client that could not use it `before`. Worst first. */
function openings(before: readonly Entrance[], after: readonly Entrance[], internal: readonly string[]): Opening[] {
  if (after.length === 0) return [];
  const [beyond, within] = [outside(internal), addresses(internal)];
  const clientsOf = ({ sources, mayBeInternal, ip }: Entrance): Constraint[] => {
    const isPrivate = mayBeInternal || (ip !== undefined && findPoint([[addresses([ip]), within]], []));
    return isPrivate ? [within, addresses(sources)] : [addresses(sources)];
  };
  const found = after.flatMap((entrance): Opening[] => {
    const earlier = before.filter((other) => isSameEntrance(other, entrance)).map(clientsOf);
    const client = (scope: Box): string | undefined => {
      const point = findPoint([[...scope, ...clientsOf(entrance)]], earlier);
      return point && point !== 'undecided' ? addressAt(point.get(PEER) as bigint) : undefined;
    };
    const fromOutside = client([beyond]);
    const from = fromOutside ?? client([]);
    return from ? [{ entrance, from, severity: fromOutside ? 'critical' : 'high' }] : [];
  });
  return found.sort((a, b) => compareSeverity(a.severity, b.severity));
}

function isSameEntrance(a: Entrance, b: Entrance): boolean {
  return a.via === b.via && a.port === b.port && (a.via !== 'an external IP' || a.ip === b.ip);
}
