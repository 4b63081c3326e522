import type { Config, Team } from '../config/schema.ts';
import type { Problem, Report } from '../findings/schema.ts';
import type { History } from '../history/formats.ts';
import { statePattern, stateUri } from '../state/uri.ts';

/** What a run knows. */
export interface Knowledge {
  report: Report;
  history: History;
}

/** What is there to tell a team or, without one, the top-level channels. */
export function shareOf(config: Config, team: Team | undefined, { report, history }: Knowledge): Knowledge {
  const configured = new Set(config.targets.map(({ name }) => name));
  const open = history.findings.filter(({ target }) => configured.has(target));
  if (!team) return { report, history: { ...history, findings: open } };

  const isTheirs = ({ teams }: { teams?: string[] }): boolean => teams?.includes(team.name) ?? false;
  const mayHold = stateTest(team, config.folder);
  // Its tags may be on any target.
  const involved = config.targets.filter(
    ({ states }) => team.tags.length > 0 || states.some(({ uri }) => mayHold(uri)),
  );
  const targets = new Set(involved.map(({ name }) => name));
  const concernsThem = ({ target, state }: Problem): boolean =>
    state ? mayHold(state) : target === undefined || targets.has(target);

  const findings = report.findings.filter(isTheirs);
  const problems = report.problems.filter(concernsThem);
  const waiverLines = new Set(findings.flatMap(({ waived }) => waived?.line ?? []));
  const isFound = findings.some(({ waived, severity }) => !waived && severity !== 'info');
  return {
    report: {
      ...report,
      status: problems.length > 0 ? 'incomplete' : isFound ? 'findings' : 'clean',
      targets: report.targets.filter(({ name }) => targets.has(name)),
      unchecked: report.unchecked.filter(({ target }) => targets.has(target)),
      waivers: report.waivers.filter(({ line }) => line !== undefined && waiverLines.has(line)),
      findings,
      problems,
    },
    history: { ...history, findings: open.filter(isTheirs), resolved: history.resolved.filter(isTheirs) },
  };
}

/** Whether a state is the team's. A glob, such as one that could not be listed, may hold some that are. */
function stateTest({ states }: Team, folder: string): (uri: string) => boolean {
  const own = states.map((uri) => statePattern({ uri }, folder));
  return (uri) => {
    const { base, glob } = statePattern({ uri }, folder);
    const overlaps = (other: string): boolean =>
      glob !== undefined && (other.startsWith(base) || base.startsWith(other));
    return own.some((pattern) => pattern.matches(stateUri(uri, folder)) || overlaps(pattern.base));
  };
}
