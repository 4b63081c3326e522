import type { Config, Target } from '../config/schema.ts';
import type { ObjectRef } from '../estate/form.ts';
import type { Finding } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import type { Policies } from '../policy/load.ts';
import type { PlannedCreate } from '../state/types.ts';
import { waiverFor, withWaiver } from '../waivers/match.ts';
import type { Waiver } from '../waivers/schema.ts';
import { compareTarget } from './compare-target.ts';
import { contextOf } from './context.ts';
import { coverageOf, troubleOf } from './coverage.ts';
import { Describer } from './describer.ts';
import { draftDrifts } from './drift-findings.ts';
import { type Draft, findingOf, type Judged } from './finding.ts';
import { planOutcome } from './plan-findings.ts';
import { judgePolicies } from './policies.ts';
import type { Reading } from './reading.ts';
import { recall } from './recall/index.ts';
import type { Memory } from './recall/memory.ts';
import { emptyResult, type TargetResult } from './result.ts';
import { ruleRows } from './rule-rows.ts';
import { sensitiveValues } from './sensitive.ts';
import type { StateFilter } from './state-filter.ts';
import { withoutSecrets } from './without-secrets.ts';

/** What a reading is judged by. */
export interface Terms {
  config: Config;
  target: Target;
  filter: StateFilter;
  policies: Policies;
  waivers: readonly Waiver[];
  /** What earlier runs left for this one. Absent without `reports`; `null` when the history could not be read. */
  memory?: Memory | null;
  plan?: readonly PlannedCreate[];
  now: Date;
}

export interface Judgement {
  result: TargetResult;
  /** The objects behind the findings, worst first. */
  objects(): ObjectRef[];
}

/** Turns what was read of one target into its findings. It is pure: it reads and writes nothing itself. */
export function judgeTarget(reading: Reading, terms: Terms): Judgement {
  const { config, target, filter, policies, waivers, memory, now } = terms;
  const compared = compareTarget(target, reading);
  const context = contextOf(target.name, reading.live, compared, config.internal);
  const describer = new Describer(context);
  const toFinding = (draft: Draft): Finding => withWaiver(findingOf(draft, target.name, describer), waivers, now);

  const drifts = draftDrifts(context, describer, (draft) =>
    waiverFor(findingOf(draft, target.name, describer), waivers, now),
  );
  const checks = judgePolicies(policies, context, describer);
  const seen = drifts.drafts.map((draft) => ({
    drift: draft.drift,
    finding: findingOf(draft, target.name, describer),
  }));
  const recalled = memory ? recall(memory, seen, context, compared) : undefined;
  const plan = terms.plan && planOutcome(terms.plan, target, reading, filter, context);
  const judged = [...drifts.drafts, ...(recalled?.drafts ?? []), ...checks.drafts]
    .filter(({ states }) => filter.involves(states))
    .map((draft): Judged => ({ ...draft, finding: toFinding(draft) }));
  const controls = checks.assess(judged);

  const result: TargetResult = {
    ...emptyResult(target),
    ...coverageOf(target, filter, context),
    ...troubleOf([...compared.problems, ...drifts.problems, ...checks.problems], reading.live, filter, context),
    findings: judged.map(({ finding }) => finding),
    // A gate sees too few findings to speak for a control.
    controls: filter.isNarrowed ? [] : controls,
    policiesApplied: checks.applied,
    rules: ruleRows(context, describer, judged),
    firewall: context.firewall?.translation.model,
    memory: memory && recalled?.memory,
    plan: plan && { held: plan.held, missing: plan.missing.map(toFinding) },
  };
  return {
    result: withoutSecrets(result, compared.instances.flatMap(sensitiveValues)),
    objects: () =>
      judged
        .toSorted((a, b) => compareSeverity(a.finding.severity, b.finding.severity))
        .flatMap(({ subject, involves = [] }) => (subject ? [subject, ...involves] : involves)),
  };
}
