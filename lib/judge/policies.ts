import type { Check } from '../contract/check.ts';
import type { Control } from '../findings/schema.ts';
import { FIREWALL_CHECKS } from '../policy/builtin/index.ts';
import type { Entry } from '../policy/entries.ts';
import { flowApplies, flowCheck } from '../policy/flows.ts';
import type { Policies } from '../policy/load.ts';
import type { Scene } from '../policy/views/view.ts';
import { listSome } from '../text.ts';
import { draftChecks } from './check-findings.ts';
import type { JudgeContext, JudgeProblem } from './context.ts';
import { assessControls } from './controls.ts';
import type { Describer } from './describer.ts';
import type { Draft, Judged } from './finding.ts';
import { declarers } from './ownership.ts';
import { packChecksFor } from './pack-coverage.ts';

export interface JudgedPolicies {
  drafts: Draft[];
  problems: JudgeProblem[];
  /** The ids of the users' entries that apply here, or may. */
  applied: string[];
  /** The ids of the checks that ran only because the configuration asks for them: the users' and the packs'. */
  chosen: string[];
  /** The packs' controls, given all that was found. It also writes their ids on those findings. */
  assess(findings: readonly Judged[]): Control[];
}

/** What one entry comes to on one target. */
interface Application {
  check?: Check;
  /** Some of what it is about could not be read. */
  isUnread?: boolean;
  /** Why it does not apply. */
  obstacle?: string;
}

/** Runs the built-in checks, the users' checks and flows, and the packs' checks on one target. */
export function judgePolicies(
  { entries, packs }: Policies,
  context: JudgeContext,
  describer: Describer,
): JudgedPolicies {
  const { target, platform } = context;
  const scene = sceneOf(context);
  const applications = entries
    .filter(({ targets }) => targets.length === 0 || targets.includes(target))
    .map((entry) => ({ entry, ...applicationOf(entry, context, scene) }));
  const ownPacks = packs.filter(({ pack }) => pack.kinds.includes(platform.kind));
  const ofPacks = packChecksFor(ownPacks, context, scene);
  const checks = [...FIREWALL_CHECKS, ...(platform.checks ?? []), ...applications.flatMap(({ check }) => check ?? [])];
  const outcomes = [...checks, ...ofPacks.checks].map((check) => ({
    id: check.id,
    ...draftChecks([check], context, describer),
  }));
  const undecided = new Set(outcomes.flatMap(({ id, problems }) => (problems.length > 0 ? id : [])));
  return {
    drafts: outcomes.flatMap(({ drafts }) => drafts),
    problems: [...outcomes.flatMap(({ problems }) => problems), ...problemsOf(applications)],
    applied: applications.flatMap(({ entry, obstacle }) => (obstacle ? [] : entry.id)),
    chosen: [...applications.map(({ entry }) => entry), ...ofPacks.checks].map(({ id }) => id),
    assess: (findings) => assessControls(ownPacks, { ...context, findings, undecided, coverage: ofPacks.coverage }),
  };
}

function sceneOf(context: JudgeContext): Scene {
  const { estate, platform, firewall, hasAllStates, comparison } = context;
  const knowsAllOwners = hasAllStates && comparison.problems.length === 0;
  const declarerOf = declarers(context);
  return {
    estate,
    types: platform.objectTypes,
    firewall: firewall?.engine,
    isManaged: (object) => (declarerOf(object) ? true : knowsAllOwners ? false : undefined),
  };
}

function applicationOf(
  { id, check, flow }: Entry,
  { platform, unread, firewall }: JudgeContext,
  scene: Scene,
): Application {
  if (check) {
    const placement = check.placements.find((each) => each.platform.kind === platform.kind);
    if (!placement) return { obstacle: `${platform.title} has no ${check.entry.on} with the fields that it reads.` };
    return {
      check: { id, summary: check.entry.require, run: () => check.run(placement.view, scene) },
      isUnread: !placement.needs.every((type) => unread.isFullyRead(type)),
    };
  }
  if (!platform.firewall) return { obstacle: `${platform.title} has no ordered firewall to prove a flow on.` };
  const isUnread = !firewall || !platform.firewall.translators.every(({ type }) => unread.isFullyRead(type));
  if (firewall && flowApplies(flow, firewall.engine)) return { check: flowCheck(flow), isUnread };
  if (isUnread) return { isUnread };
  return { obstacle: `Either ${flow.from} or ${flow.to} matches nothing here, or no firewall sees their traffic.` };
}

/** These fail no `--state` gate. A gate already fails on each unread object that concerns it. */
function problemsOf(applications: readonly (Application & { entry: Entry })[]): JudgeProblem[] {
  const unread = applications.flatMap(({ entry, isUnread }) => (isUnread ? entry.id : []));
  const messages = applications.flatMap(({ entry: { id, source, targets }, obstacle }) =>
    obstacle && targets.length > 0
      ? `${id} (${source}) names this target, and does not apply to it. ${obstacle} Correct the entry or its "targets".`
      : [],
  );
  if (unread.length > 0) {
    messages.push(`There is no full verdict on ${listSome(unread, 10)}: some of the objects could not be read.`);
  }
  return messages.map((message) => ({ message, states: [] }));
}
