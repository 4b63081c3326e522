import type { Config, Target } from '../config/schema.ts';
import type { ObjectRef } from '../estate/form.ts';
import { compareSeverity } from '../findings/severity.ts';
import type { Policies } from '../policy/load.ts';
import type { PlannedCreate } from '../state/types.ts';
import type { Waiver } from '../waivers/schema.ts';
import { compareTarget, nothingCompared } from './compare-target.ts';
import { withCauses } from './consequences.ts';
import { contextOf } from './context.ts';
import { coverageOf, troubleOf } from './coverage.ts';
import { Describer } from './describer.ts';
import { draftDrifts } from './drift-findings.ts';
import { exposureOf } from './exposure.ts';
import type { Judged } from './finding.ts';
import { FindingMaker } from './finding-maker.ts';
import { foreignTagAdvice } from './foreign-tag-advice.ts';
import { throughGate } from './gate.ts';
import { Importer } from './imports.ts';
import { planOutcome } from './plan-findings.ts';
import { judgePolicies } from './policies.ts';
import type { Reading } from './reading.ts';
import { type Recalled, recall } from './recall/index.ts';
import type { KeptDigest, Past } from './recall/memory.ts';
import { unmarkedSecrets } from './recall/unmarked-secrets.ts';
import { emptyResult, type TargetResult } from './result.ts';
import { ruleRows } from './rule-rows.ts';
import { secretsIn } from './sensitive.ts';
import type { StateFilter } from './state-filter.ts';
import { draftUnusedRules } from './unused-rules.ts';
import { modelWithoutSecrets, withoutSecrets } from './without-secrets.ts';

/** What a reading is judged by. */
export interface Terms {
  config: Config;
  target: Target;
  filter: StateFilter;
  /** With `--team`: only their findings are wanted. */
  teams?: readonly string[];
  policies: Policies;
  waivers: readonly Waiver[];
  /** What earlier runs left for this one. Absent without `reports`; `null` when the history could not be read. */
  past?: Past | null;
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
  const { config, target, filter, teams, policies, past, now } = terms;
  const compared = compareTarget(target, reading, filter);
  const context = contextOf(target.name, reading.live, compared, config.internal);
  const describer = new Describer(context);
  const maker = new FindingMaker(context, describer, terms);
  const secrets = secretsIn([...reading.states, ...(reading.unsteady ?? [])], unmarkedSecrets(past?.estate, reading));
  const importer = new Importer(context, { config, target, instances: compared.instances, secrets });

  const drifts = draftDrifts(context, describer, (draft) => maker.waiverOf(draft), importer);
  const recalled = past
    ? recall(past, { target, context, compared, drifts: drifts.drafts, describer, maker, secrets, now })
    : undefined;
  const { edits = [], hiddenDrifts = [], hits = new Map() } = recalled ?? {};
  const checks = judgePolicies(policies, context, describer);
  const unused = draftUnusedRules(hits, now, context, describer);
  const plan = terms.plan && planOutcome(terms.plan, target, reading, filter, context);

  const all = [...edits, ...hiddenDrifts, ...withCauses([...drifts.drafts, ...checks.drafts], edits), ...unused];
  const gated = throughGate(all, filter, reading, context);
  const isWanted = (one: { teams?: string[] }): boolean => !teams || teams.some((team) => one.teams?.includes(team));
  const judged = gated.drafts
    .map((draft): Judged => ({ ...draft, finding: maker.make(draft) }))
    .filter(({ finding }) => isWanted(finding));
  const controls = checks.assess(judged);
  // Controls and the ways in speak for the whole target, and a run for one team or state cannot.
  const isWhole = !filter.isNarrowed && !teams;
  const exposed = isWhole ? exposureOf(context) : undefined;
  const problems = [compared, drifts, checks, gated, recalled, exposed].flatMap((step) => step?.problems ?? []);
  const trouble = troubleOf(
    [...problems, ...nothingCompared(compared.comparison, filter)],
    reading.live,
    filter,
    context,
  );

  const shown = {
    ...trouble,
    warnings: [...trouble.warnings, ...foreignTagAdvice(judged, drifts.drafts, context)],
    imports: importer.importsFor(judged, drifts.drafts),
    findings: judged.map(({ finding }) => finding),
    controls: isWhole ? controls : [],
    rules: ruleRows(context, describer, judged, maker.teams, hits).filter(isWanted),
    exposure: exposed?.exposure,
    plan: plan && { held: plan.held, missing: plan.missing.map((draft) => maker.make(draft)) },
  };
  const result: TargetResult = {
    ...emptyResult(target),
    ...coverageOf(target, filter, context),
    ...withoutSecrets(shown, secrets),
    policiesApplied: checks.applied,
    inheritedWaiverLines: [...maker.inheritedWaiverLines],
    checksChosen: checks.chosen,
    firewall: context.firewall && modelWithoutSecrets(context.firewall.translation.model, secrets),
    recalled:
      past === null ? null : recalled && forHistory(recalled, withoutSecrets(maker.digests.kept, secrets), filter),
  };
  return { result, objects: () => objectsBehind(judged) };
}

function forHistory(recalled: Recalled, kept: KeptDigest[], filter: StateFilter): TargetResult['recalled'] {
  const { memory, estate, isSettled, replaced, successors } = recalled;
  // A gate makes only some of the findings, and would forget the digests of the rest.
  const digests = filter.isNarrowed ? memory.digests : kept;
  return { memory: { ...memory, digests }, estate, isSettled, replaced, successors };
}

function objectsBehind(judged: readonly Judged[]): ObjectRef[] {
  return judged
    .toSorted((a, b) => compareSeverity(a.finding.severity, b.finding.severity))
    .flatMap(({ subject, involves = [] }) => (subject ? [subject, ...involves] : involves));
}
