import type { Assessment, AssessmentContext, Drift } from '../../drift/types.ts';
import { codeParagraph, shellWord } from '../../findings/quote.ts';
import { worstOf } from '../../findings/severity.ts';
import { assessPolicy, assessRelabelling } from './traffic/assess-policies.ts';
import { assessService } from './traffic/assess-services.ts';
import { assessLifecycle, type Labels } from './types/metadata.ts';
import { namespace } from './types/namespace.ts';
import { service } from './types/service.ts';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

/** Weakest first. */
const POD_SECURITY_LEVELS = ['privileged', 'baseline', 'restricted'];

export function assess(drift: Drift, context: AssessmentContext): Assessment | undefined {
  if (drift.type === namespace) return assessNamespace(drift, context);
  return drift.type === service ? assessService(drift, context) : assessPolicy(drift, context);
}

function assessNamespace(drift: Drift, context: AssessmentContext): Assessment | undefined {
  const { live, expected } = drift;
  if (!live || !expected) return undefined;
  const [before, now] = [expected.form.labels as Labels, live.form.labels as Labels];
  const security = assessPodSecurity(live.key, before[ENFORCE], now[ENFORCE]);
  const traffic = assessRelabelling(live.key, before, now, context);
  const severity = (security || traffic) && worstOf([security?.severity, traffic?.severity]);
  return { ...assessLifecycle(drift), ...security, ...traffic, severity };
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
