import { unique } from '../collections.ts';
import type { Control } from '../findings/schema.ts';
import { FIREWALL_CHECKS } from '../policy/builtin/index.ts';
import type { LoadedPack } from '../policy/packs/load.ts';
import { DRIFT, type PackControl } from '../policy/packs/pack.ts';
import { listSome } from '../text.ts';
import type { JudgeContext } from './context.ts';
import type { Judged } from './finding.ts';
import type { Coverage } from './pack-coverage.ts';

export interface Evidence extends JudgeContext {
  /** Waived or not: a waiver excuses a finding, and does not make its control hold. */
  findings: readonly Judged[];
  /** The checks that met a problem. */
  undecided: ReadonlySet<string>;
  coverage: readonly Coverage[];
}

type Outcome = Pick<Control, 'status' | 'reason'>;

const UNREAD = 'Unread this run: see the problems.';

function notAssessed(reason: string | undefined): Outcome {
  return { status: 'not-assessed', reason };
}

function eachControl(
  packs: readonly LoadedPack[],
  target: string,
  assess: (control: PackControl) => Outcome & Pick<Control, 'findings'>,
): Control[] {
  return packs.flatMap(({ name, pack }) =>
    pack.controls.map((control) => ({ target, pack: name, id: control.id, title: control.title, ...assess(control) })),
  );
}

export function unreadControls(packs: readonly LoadedPack[], target: string): Control[] {
  return eachControl(packs, target, ({ checks, reason }) => notAssessed(checks ? UNREAD : reason));
}

/** Also writes each control's id on the findings that bear on it. */
export function assessControls(packs: readonly LoadedPack[], evidence: Evidence): Control[] {
  return eachControl(packs, evidence.target, (control) => {
    const found = evidence.findings
      .filter((judged) => bearsOn(control, judged, evidence))
      .map(({ finding }) => finding);
    for (const finding of found) finding.controls = [...(finding.controls ?? []), control.id];
    const outcome = outcomeOf(control, found.length > 0, evidence);
    return found.length > 0 ? { ...outcome, findings: found.map(({ id }) => id) } : outcome;
  });
}

function bearsOn({ checks = [], on }: PackControl, judged: Judged, evidence: Evidence): boolean {
  const { check = DRIFT, flows, object } = judged.finding;
  if (!checks.includes(check)) return false;
  // Whatever changed the traffic changed a network security control.
  if (!on || (check === DRIFT && flows?.length)) return true;
  return [object?.type, ...firewallTypesOf(judged, evidence)].some((type) => type && on.includes(type));
}

/** The object types of the firewalls that a finding is about: that of its packet, or those that hold its rule. */
function firewallTypesOf({ finding, subject }: Judged, { firewall, estate }: Evidence): (string | undefined)[] {
  const [flow] = finding.flows ?? [];
  const parts = firewall?.translation.partsOf(subject && estate.at(subject)) ?? [];
  return (firewall?.engine.partsOf('firewall') ?? [])
    .filter(({ id, kind, name }) =>
      flow
        ? flow.gateway === (kind === 'gateway' ? name : undefined)
        : parts.some((part) => part.part === 'rule' && part.firewall === id),
    )
    .map(({ origin }) => origin?.type);
}

function outcomeOf(control: PackControl, hasFindings: boolean, evidence: Evidence): Outcome {
  const { checks, shows, reason } = control;
  if (!checks) return notAssessed(reason);
  if (hasFindings && (!shows || shows === 'failure')) return { status: 'failed' };
  const obstacle = obstacleTo(control, checks, evidence);
  if (obstacle) return notAssessed(obstacle);
  if (shows === 'absence' && hasFindings) return notAssessed(reason);
  return shows === 'evidence' || shows === 'failure' ? { status: 'evidence', reason } : { status: 'passed' };
}

/** Why having no findings proves nothing. */
function obstacleTo({ on, shows }: PackControl, checks: readonly string[], evidence: Evidence): string | undefined {
  const { platform, estate, unread, undecided, hasAllStates, comparison } = evidence;
  const ownChecks = [...(platform.firewall ? FIREWALL_CHECKS : []), ...(platform.checks ?? [])];
  const builtIn = checks.filter((id) => id === DRIFT || ownChecks.some((check) => check.id === id));
  const coverage = evidence.coverage.filter(
    ({ check, type }) => checks.includes(check) && (!on || on.includes(type) || type === 'firewall-rule'),
  );
  if (builtIn.length + coverage.length === 0) return `Not readable: driftwall has no such check on ${platform.title}.`;

  const types = platform.objectTypes.filter(({ name }) => on?.includes(name));
  // A built-in check does not say what it reads.
  const read = builtIn.length > 0 ? platform.objectTypes : types;
  const lacksState = checks.includes(DRIFT) && (!hasAllStates || comparison.problems.length > 0);
  const isUnread = read.some((type) => !unread.isFullyRead(type)) || coverage.some((each) => each.isUnread);
  if (isUnread || lacksState || checks.some((id) => undecided.has(id))) return UNREAD;
  const restsOnRules = builtIn.length > 0 || coverage.some(({ type }) => type === 'firewall-rule');
  if (restsOnRules && evidence.unmodelled.length > 0) return `Not modelled: ${listSome(evidence.unmodelled)}.`;

  const unreported = unique(coverage.flatMap((each) => each.unreported));
  if (unreported.length > 0) return `Not readable: the platform did not report it for ${listSome(unreported)}.`;
  const hasObjects = on
    ? types.some((type) => estate.all(type).length > 0)
    : builtIn.length > 0 || coverage.some(({ objects }) => objects > 0);
  return hasObjects || shows === 'absence' ? undefined : 'Does not apply: the target has no such objects.';
}
