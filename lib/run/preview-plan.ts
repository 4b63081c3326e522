import { unique } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import { readUserBytes } from '../config/yaml-file.ts';
import { DriftwallError } from '../errors.ts';
import { secretsIn } from '../judge/sensitive.ts';
import { loadPlatform } from '../platforms/index.ts';
import { forStack } from '../preview/for-stack.ts';
import { identified, type Platforms } from '../preview/identify.ts';
import { withMarks } from '../preview/planned.ts';
import { filledFrom, hasUnknown, trialsFor } from '../preview/second-plan.ts';
import { MOST_BYTES } from '../state/json.ts';
import { type Plan, type PlannedChange, planOf } from '../state/plan-changes.ts';
import { type PlanFile, parsePlan } from '../state/plan-file.ts';
import { decodeText } from '../text.ts';
import type { SavedPlan, TerraformOptions } from './preview-terraform.ts';

const UNCERTAIN = 'so what rests on them is not certain';

const WHY = {
  json: `Some values are not known until the apply, ${UNCERTAIN}. For an exact answer, give the saved plan itself in place of its JSON.`,
  nothingToSeed: `Some values come from objects that only the apply can make, ${UNCERTAIN}. For an exact answer, apply those first.`,
  stillUnknown: `Some values stayed unknown even in a second plan, ${UNCERTAIN}. They come from a deferred data source, another provider or the order of ids that are not chosen yet, or else the checkout has changed since the plan. For an exact answer, apply the new objects first.`,
  withheld: `Sensitive values are not sent to the stack, ${UNCERTAIN}. For an exact answer, run without --invoke.`,
};

export async function platformsOf(changes: readonly PlannedChange[]): Promise<Platforms> {
  const kinds = unique(changes.flatMap(({ type }) => kindOfResource(type) ?? []));
  return new Map(await Promise.all(kinds.map(async (kind) => [kind, await loadPlatform(kind)] as const)));
}

/** Reads a plan's JSON, or a saved plan, with as few unknown values as can be had. */
export async function loadPlan(file: string, options: TerraformOptions = {}): Promise<Plan> {
  const bytes = await readUserBytes(file, MOST_BYTES);
  const start = bytes.toString('latin1', 0, 4096);
  const isSaved = start.startsWith('PK') || /^\{\s*"meta"\s*:/.test(start);
  const saved = isSaved ? (await import('./preview-terraform.ts')).openSavedPlan(file, bytes, options) : undefined;
  const document = parsePlan(saved ? await saved.show() : decodeText(bytes), file);
  const plan = planOf(document);
  const platforms = await platformsOf(plan.changes);
  return identified(
    saved ? await madeExact(plan, document, saved, platforms) : { ...plan, inexact: WHY.json },
    platforms,
  );
}

async function madeExact(plan: Plan, document: PlanFile, saved: SavedPlan, platforms: Platforms): Promise<Plan> {
  const wanted = identified(plan, platforms).changes.filter(hasUnknown);
  const trials = wanted.length > 0 ? trialsFor(plan, platforms) : [];
  if (trials.length === 0) return { ...plan, inexact: WHY.nothingToSeed };
  try {
    const seconds = await saved.planAgain(document, {
      seeds: trials.map(({ seeds }) => seeds),
      wanted: wanted.map(({ address }) => address),
      replaced: plan.changes.flatMap(({ action, address }) => (action === 'replace' ? address : [])),
    });
    const answers = trials.map(({ restore }, at) => ({ restore, second: parsePlan(seconds[at] ?? '', 'It', true) }));
    return { ...filledFrom(plan, answers), inexact: WHY.stillUnknown };
  } catch (error) {
    if (!(error instanceof DriftwallError)) throw error;
    return {
      ...plan,
      inexact: `The second plan failed. ${error.message} Some values are not known without it, ${UNCERTAIN}.`,
    };
  }
}

/** The plan as `--invoke` sends it. */
export async function planForStack(plan: Plan): Promise<Plan> {
  const secrets = secretsIn([{ uri: '', instances: plan.changes.map(withMarks) }]);
  const sent = forStack(plan, await platformsOf(plan.changes), (text) => secrets.mask(text) !== text);
  const reasons = [plan.changes.some(hasUnknown) && plan.inexact, !secrets.isEmpty && WHY.withheld].filter(Boolean);
  return { ...sent, inexact: secrets.mask(reasons.join(' ')) || undefined };
}
