import { unique } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import type { RunContext } from '../contract/run.ts';
import type { Finding, Problem } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import { loadPolicies } from '../policy/load.ts';
import { stateUri } from '../state/uri.ts';
import { listSome } from '../text.ts';
import { unappliedEntries, withUnreadControls } from './review-policies.ts';

export interface Review {
  results: TargetResult[];
  problems: Problem[];
  policyHash: string;
}

/** Settles what no single target can know. */
export async function reviewResults(context: RunContext, results: readonly TargetResult[]): Promise<Review> {
  const policies = await loadPolicies(context.config);
  const isGate = !!context.request.states?.length;
  const unapplied = isGate ? [] : unappliedEntries(policies, context.config, results);
  return {
    results: withPlannedFindings(isGate ? results : results.map((result) => withUnreadControls(policies, result))),
    problems: [...policies.problems, ...unknownStates(context, results), ...unplacedCreates(context), ...unapplied],
    policyHash: policies.hash,
  };
}

/** A mistyped `--state` would otherwise pass the gate with nothing checked. */
function unknownStates({ request, config }: RunContext, results: readonly TargetResult[]): Problem[] {
  const found = new Set(results.flatMap(({ states }) => states.map((uri) => stateUri(uri, config.folder))));
  return (request.states ?? [])
    .filter((state) => !found.has(stateUri(state, config.folder)))
    .map((state) => ({
      state,
      message: `No target has read this state. Check its spelling, and that a target's "states" covers it.`,
    }));
}

function unplacedCreates({ request, config }: RunContext): Problem[] {
  const kinds = unique(request.plan?.map(({ type }) => kindOfResource(type)) ?? []).filter(
    (kind) => kind !== undefined,
  );
  const isAnyChecked = config.targets.some(({ kind }) => kinds.includes(kind));
  if (kinds.length === 0 || isAnyChecked) return [];
  return [{ message: `The plan creates only ${listSome(kinds)} resources, and no target is of that kind. Add one.` }];
}

/** A planned resource is missing once, and only if no target of its kind holds it or has a state that was unread. */
function withPlannedFindings(results: readonly TargetResult[]): TargetResult[] {
  const held = new Set(results.flatMap(({ plan }) => plan?.held ?? []));
  const unsureKinds = new Set(results.flatMap(({ plan, target }) => (plan ? [] : target.kind)));
  const chosen = new Map<string, Finding>();
  for (const { plan, target } of results) {
    for (const finding of unsureKinds.has(target.kind) ? [] : (plan?.missing ?? [])) {
      const { address = '', object } = finding;
      if (!held.has(address) && (object || !chosen.has(address))) chosen.set(address, finding);
    }
  }
  return results.map((result) => {
    const own = [...chosen.values()].filter(({ target }) => target === result.target.name);
    return { ...result, findings: [...result.findings, ...own] };
  });
}
