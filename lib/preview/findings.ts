import { opens } from '../difference/traffic.ts';
import { refId } from '../estate/form.ts';
import type { Finding, Report } from '../findings/schema.ts';
import type { JudgeContext, JudgeProblem } from '../judge/context.ts';
import { Describer } from '../judge/describer.ts';
import { draftDrifts } from '../judge/drift-findings.ts';
import type { Draft } from '../judge/finding.ts';
import { FindingMaker } from '../judge/finding-maker.ts';
import type { Terms } from '../judge/judge-target.ts';
import { judgePolicies } from '../judge/policies.ts';
import { weightyFields } from './bounds.ts';
import { curedDrifts, worsening } from './news.ts';
import type { Outlook } from './outlook.ts';

export interface News {
  /** Only what the apply would newly break, or make worse. */
  findings: Finding[];
  resolved: Report['resolved'];
  problems: JudgeProblem[];
  warnings: string[];
}

/** Runs every check before and after. `surprises` are about the apply itself, and about objects as they are now. */
export function newsOf(before: JudgeContext, outlook: Outlook, surprises: readonly Draft[], terms: Terms): News {
  const [was, now] = [judged(before, terms), judged(outlook.after, terms)];
  const isWorse = worsening(outlook, terms.policies);
  const earlier = new Map(was.drafts.map((draft) => [draft.id, draft]));
  const causes = new Map(surprises.flatMap(({ id, subject }) => (subject ? [[refId(subject), id]] : [])));
  const unsettled = new Set(
    outlook.differences.flatMap((one) =>
      one.after && weightyFields(one, before.platform.planning).length > 0 ? refId(one.after) : [],
    ),
  );

  const findings = now.drafts.flatMap((draft) => {
    const old = earlier.get(draft.id);
    if (old && !isWorse(now.maker.plain(draft), was.maker.plain(old))) return [];
    const isDoubtful = draft.subject && unsettled.has(refId(draft.subject));
    const notes = [
      old && 'It is so already, and the plan makes it worse.',
      draft.detail,
      isDoubtful && 'It rests on a value that is not known until the apply, so it may turn out otherwise.',
    ];
    return now.maker.make({
      ...draft,
      detail: notes.filter(Boolean).join(' ') || undefined,
      flows:
        isDoubtful && !outlook.after.firewall ? draft.flows?.map((flow) => ({ ...flow, certain: false })) : draft.flows,
      cause: draft.subject && causes.get(refId(draft.subject)),
      owner: draft.owner && { ...draft.owner, state: draft.owner.state || undefined },
      changedBy: undefined,
    });
  });

  // A flow whose group the plan deletes or renames is no longer broken, and is not cured either.
  const lapsed = was.applied.filter((id) => !now.applied.includes(id));
  const unproved = lapsed.map(
    (id) =>
      `Once the plan is applied, ${id} will match nothing here, so it proves nothing. Correct the policy along with it.`,
  );
  const opensAny = [...outlook.effects.values()].some(opens);
  const remaining = new Set(now.drafts.map(({ id }) => id));
  const cured = was.drafts.filter(({ id, check = '' }) => !remaining.has(id) && !lapsed.includes(check));
  const drifts = curedDrifts(before.comparison.drifts, outlook.differences);
  const curedContext = { ...before, comparison: { ...before.comparison, drifts } };
  const mended = draftDrifts(curedContext, was.describer, () => undefined).drafts;
  return {
    findings: [...surprises.map((draft) => was.maker.make(draft)), ...findings],
    resolved: [...(now.problems.length > 0 ? [] : cured), ...mended].map(({ id, title }) => ({
      id,
      title,
      target: before.target,
    })),
    problems: [...now.problems, ...(opensAny ? unproved.map((message) => ({ message })) : [])],
    warnings: opensAny ? [] : unproved,
  };
}

function judged(
  context: JudgeContext,
  terms: Terms,
): ReturnType<typeof judgePolicies> & { describer: Describer; maker: FindingMaker } {
  const describer = new Describer(context);
  const maker = new FindingMaker(context, describer, terms);
  return { ...judgePolicies(terms.policies, context, describer), describer, maker };
}
