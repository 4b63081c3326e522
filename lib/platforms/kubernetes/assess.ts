import { unique } from '../../collections.ts';
import { type Assessment, type AssessmentContext, type Drift, differenceOf, subjectOf } from '../../drift/types.ts';
import { codeParagraph, shellWord } from '../../findings/quote.ts';
import type { Flow } from '../../findings/schema.ts';
import { listSome } from '../../text.ts';
import { policiesTellingApart } from './lookups.ts';
import { labelsAround, lostDenials } from './traffic/policy-effects.ts';
import { LEADS_ELSEWHERE } from './traffic/service-effects.ts';
import { assessLifecycle } from './types/metadata.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

/** Weakest first. */
const POD_SECURITY_LEVELS = ['privileged', 'baseline', 'restricted'];

/** Annotations that configure a load balancer are no mere labels. */
const BEHAVIOUR_KEY = /(?:service(?:\.beta)?\.kubernetes\.io|load-balancer|metallb)/;

export function assessPolicy(drift: Drift, { estate, effect }: AssessmentContext): Assessment | undefined {
  if (!effect) return assessLifecycle(drift);
  const formerEffects = formerEffectsOf(effect.flows);
  if (!effect.phrase) {
    const verdict = effect.undecided ? undefined : "It has no effect on traffic as the namespace's policies stand.";
    return { detail: sentences(verdict, effect.caveat), formerEffects };
  }
  const what = { missing: 'is missing, which', unmanaged: 'is not in Terraform, and', changed: 'has changed, and now' };
  return {
    title: `Network policy ${subjectOf(drift).key} ${what[drift.kind]} ${effect.phrase}`,
    detail: effect.caveat,
    severity: lostDenials(differenceOf(drift), estate).length > 0 ? 'high' : undefined,
    formerEffects,
  };
}

export function assessService(drift: Drift, { effect }: AssessmentContext): Assessment | undefined {
  const formerEffects = effect?.flows
    .filter((flow) => isNumbered(flow) && (effect.phrase !== LEADS_ELSEWHERE || flow.effect !== 'opened'))
    .map((flow) => flow.effect);
  if (!effect?.phrase) {
    const changesBehaviour = drift.changes.some(({ attribute }) => BEHAVIOUR_KEY.test(attribute));
    return { ...assessLifecycle(drift), severity: changesBehaviour ? 'medium' : undefined, formerEffects };
  }
  const lead = drift.kind === 'unmanaged' ? 'is not in Terraform, and ' : '';
  return { title: `Service ${subjectOf(drift).key} ${lead}${effect.phrase}`, detail: effect.caveat, formerEffects };
}

export function assessNamespace(drift: Drift, { estate, effect }: AssessmentContext): Assessment | undefined {
  const { name, before, now } = labelsAround(differenceOf(drift));
  const isChanged = drift.kind === 'changed';
  const what = {
    missing: 'is missing, which',
    unmanaged: 'is not in Terraform, and',
    changed: 'was relabelled, which',
  };
  const selecting = effect?.phrase ? policiesTellingApart(estate, before, now).map(({ key }) => key) : [];
  return {
    ...assessLifecycle(drift),
    ...(isChanged && assessPodSecurity(name, before[ENFORCE], now[ENFORCE])),
    ...(effect?.phrase && {
      title: `Namespace ${name} ${what[drift.kind]} ${effect.phrase}`,
      detail: sentences(`Its labels are selected by ${listSome(selecting)}.`, effect.caveat),
    }),
    formerEffects: effect && (isChanged ? formerEffectsOf(effect.flows) : []),
  };
}

function assessPodSecurity(name: string, before?: string, now?: string): Assessment | undefined {
  if (before === now) return undefined;
  // Without the label, a namespace is privileged unless the cluster has a default of its own.
  const strength = (level = 'privileged'): number => POD_SECURITY_LEVELS.indexOf(level);
  return {
    severity: strength(now) < strength(before) ? 'high' : 'medium',
    title: `Namespace ${name}: pod security is now ${now ?? 'unset'}, not ${before ?? 'unset'}`,
    ...(!before && {
      fix: `The provider hides this label, so applying will not remove it. Put it in the configuration, or remove it by hand:\n\n${codeParagraph(`kubectl label namespace ${shellWord(name)} ${ENFORCE}-`)}`,
    }),
  };
}

/** The first release showed no flow for a named port, and counted what a drift opens only together with others. */
function formerEffectsOf(flows: readonly Flow[]): Flow['effect'][] {
  const numbered = flows.filter(isNumbered).map(({ effect }) => effect);
  const isAsToday = numbered.length === flows.length && !numbered.includes('opened');
  return unique(isAsToday ? [...numbered, 'opened' as const] : numbered);
}

function isNumbered({ service }: Flow): boolean {
  return /\/\d+$/.test(service);
}

function sentences(...parts: (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join(' ') || undefined;
}
