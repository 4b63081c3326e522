import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineObjectType, type FormOfTable } from '../../../estate/object-type.ts';
import { codeParagraph, shellWord } from '../../../judge/quote.ts';
import { worstOf } from '../../../report/severity.ts';
import { assessRelabelling } from '../traffic/assess-policies.ts';
import { assessLifecycle, type Labels, metadataFields } from './metadata.ts';

export type NamespaceForm = FormOfTable<typeof metadataFields>;

export const namespace = defineObjectType({ name: 'namespace', fields: metadataFields, assess });

const ENFORCE = 'pod-security.kubernetes.io/enforce';
/** Weakest first. */
const POD_SECURITY_LEVELS = ['privileged', 'baseline', 'restricted'];

function assess(drift: Drift, context: AssessmentContext): Assessment | undefined {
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
