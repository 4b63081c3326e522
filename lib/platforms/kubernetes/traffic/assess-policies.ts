import { groupBy, unique } from '../../../collections.ts';
import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { Flow } from '../../../findings/schema.ts';
import { type Severity, worstOf } from '../../../findings/severity.ts';
import { listSome } from '../../../text.ts';
import { namespaceNamed, namespaceOf, policiesIn, policiesSelectingOn } from '../lookups.ts';
import { assessLifecycle, hasChanged, type Labels } from '../types/metadata.ts';
import type { Policy } from '../types/network-policy.ts';
import { outside } from './dimensions.ts';
import { packetAt } from './flows.ts';
import { DIRECTIONS, type Direction, findOpening, gapIn, isolatesEveryPod, type View, viewOf } from './policies.ts';
import type { Box } from './search.ts';

interface Effect {
  effect: 'opened' | 'closed';
  direction: Direction;
  severity: Severity;
  flow?: Flow;
  undecided?: boolean;
}

/** What one namespace lets through now, beside what it would without a drift. */
interface Contrast {
  live: View;
  undone: View;
  /** With all the drift undone, since two changes can each open the same flow. */
  intended?: View;
  suspects: readonly Policy[];
}

export function assessPolicy(drift: Drift, context: AssessmentContext): Assessment | undefined {
  if (drift.kind === 'changed' && !hasChanged(drift, 'pod_selector', 'policy_types', ...DIRECTIONS)) {
    return assessLifecycle(drift);
  }
  const policy = (drift.live ?? drift.expected) as Policy;
  // The pods went with the namespace.
  if (drift.kind === 'missing' && !namespaceNamed(context.estate, namespaceOf(policy))) return undefined;
  const expected = drift.expected ? [drift.expected as Policy] : [];
  const live = viewOf(context.estate, namespaceOf(policy));
  const undone = { ...live, policies: [...live.policies.filter(({ key }) => key !== policy.key), ...expected] };
  const intended = { ...live, policies: policiesIn(intendedEstate(context), live.namespace) };
  const effects = [...effectsOf({ live, undone, intended, suspects: [policy] }, context), ...lostDenials(drift, live)];
  if (effects.length === 0) return { detail: "It has no effect on traffic as the namespace's policies stand." };

  const what = {
    missing: ' is missing, which',
    unmanaged: ' is not in Terraform, and',
    changed: ' has changed, and now',
  };
  return summarise(`Network policy ${policy.key}${what[drift.kind]}`, effects);
}

/** A namespace's labels decide which policies, anywhere in the cluster, take its pods as peers. */
export function assessRelabelling(
  name: string,
  before: Labels,
  now: Labels,
  context: AssessmentContext,
): Assessment | undefined {
  const changed = unique([...Object.keys(before), ...Object.keys(now)]).filter((key) => before[key] !== now[key]);
  const policies = unique(changed.flatMap((key) => policiesSelectingOn(context.estate, key)));
  const effects = [...groupBy(policies, namespaceOf)].flatMap(([namespace, suspects]) => {
    const view = viewOf(context.estate, namespace);
    const having = (labels: Labels): View => ({ ...view, labels: new Map(view.labels).set(name, labels) });
    const intended = { ...having(before), policies: policiesIn(intendedEstate(context), namespace) };
    const isStable = suspects.every((suspect) => intended.policies.includes(suspect));
    return effectsOf(
      { live: having(now), undone: having(before), intended: isStable ? intended : undefined, suspects },
      context,
    );
  });
  if (effects.length === 0) return undefined;
  const detail = `Its labels are selected by ${listSome(policies.map(({ key }) => key))}.`;
  return { ...summarise(`Namespace ${name} was relabelled, which`, effects), detail };
}

const intendedEstates = new WeakMap<object, Estate>();

function intendedEstate({ estate, comparison }: AssessmentContext): Estate {
  const intended = intendedEstates.get(comparison) ?? estate.edited(comparison.drifts.flatMap(({ undo }) => undo));
  intendedEstates.set(comparison, intended);
  return intended;
}

function effectsOf({ live, undone, intended, suspects }: Contrast, { estate, internal }: AssessmentContext): Effect[] {
  const keys = new Set(suspects.map(({ key }) => key));
  const rule = suspects.length === 1 ? { rule: suspects[0]?.key, ruleName: suspects[0]?.name } : {};

  return DIRECTIONS.flatMap((direction) => {
    const find = (
      effect: Effect['effect'],
      severity: Severity,
      from: View,
      to: View,
      scope: Box = [],
    ): Effect | undefined => {
      const point = findOpening(from, to, direction, keys, scope);
      if (point === 'undecided') return { effect, direction, severity, undecided: true };
      const packet = point && packetAt(point, live.namespace, direction, estate);
      return point && { effect, direction, severity, flow: packet && { effect, ...packet, ...rule } };
    };
    const opened = (severity: Severity, scope?: Box): Effect | undefined =>
      find('opened', severity, undone, live, scope) ?? (intended && find('opened', severity, intended, live, scope));

    const anyOpening = opened('high');
    const fromOutside = anyOpening && direction === 'ingress' ? opened('critical', [outside(internal)]) : undefined;
    return [fromOutside ?? anyOpening ?? [], find('closed', 'medium', live, undone) ?? []].flat();
  });
}

/** Losing the default deny takes a protection away, even while another policy lets the same traffic in. */
function lostDenials({ expected, live }: Drift, view: View): Effect[] {
  const denies = (policy: unknown, direction: Direction): boolean =>
    policy !== undefined && isolatesEveryPod(policy as Policy, direction);
  return DIRECTIONS.filter(
    (direction) =>
      denies(expected, direction) &&
      !gapIn({ ...view, policies: [expected as Policy] }, direction) &&
      !denies(live, direction) &&
      gapIn(view, direction)?.allowAll.length,
  ).map((direction) => ({ effect: 'opened', direction, severity: direction === 'ingress' ? 'critical' : 'high' }));
}

const MOST_FLOWS = 6;

function summarise(lead: string, effects: readonly Effect[]): Assessment {
  const [opened, closed] = [
    effects.filter(({ effect }) => effect === 'opened'),
    effects.filter(({ effect }) => effect === 'closed'),
  ];
  const main = opened.length > 0 ? opened : closed;
  const directions = DIRECTIONS.filter((direction) => main.some((effect) => effect.direction === direction));
  return {
    severity: worstOf(effects.map(({ severity }) => severity)),
    title: `${lead} ${main === opened ? 'opens' : 'closes'} ${directions.join(' and ')}`,
    detail: effects.some(({ undecided }) => undecided)
      ? 'The policies are too intricate to work out in full, so the worst is assumed.'
      : undefined,
    flows: [...opened, ...closed].flatMap(({ flow }) => flow ?? []).slice(0, MOST_FLOWS),
  };
}
