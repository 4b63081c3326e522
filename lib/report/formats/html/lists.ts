import { groupBy } from '../../../collections.ts';
import type { Control, Finding, Report, WayIn } from '../../../findings/schema.ts';
import { listSome } from '../../../text.ts';
import { controlValue, noticeValue, waiverValue } from './facets.ts';
import { anchorOf, findingLink, findingLinks } from './links.ts';
import { type Content, code, html, type Markup, table } from './markup.ts';
import { problemList } from './overview.ts';

const MOST_NAMES = 12;
const CONTROL_ORDER: readonly Control['status'][] = ['failed', 'evidence', 'not-assessed', 'passed'];

/** One whose `size` is 0 is left out of the page. */
export interface Section {
  id: string;
  heading: string;
  size?: number;
  body: Content;
}

type Named = (ids?: readonly string[]) => Finding[];

export function exposureSection({ exposure = [], findings, problems }: Report): Section {
  const findingsAbout = groupBy(findings, ({ target, object }) => `${target} ${object?.id}`);
  const row = ({ target, address, services, from, workloads, rules, certain }: WayIn): Content[] => [
    html`<b>${address}</b> <small>${target}</small> ${certain === false && mark('not-certain')}`,
    listSome(services, MOST_NAMES),
    listSome(from, MOST_NAMES),
    listSome(workloads, MOST_NAMES),
    rules.map(({ id, name }, at) => {
      const [worst] = findingsAbout.get(`${target} ${id}`) ?? [];
      return [at > 0 && ', ', worst ? findingLink(worst.id, name) : name];
    }),
  ];
  const caveat = problems.length > 0 && ' This run could not read everything, so there may be more.';
  return {
    id: 'outside',
    heading: 'What the outside can reach',
    size: exposure.length,
    body: html`
      <p class="note">Each way in, through every gateway and firewall. A rule that has a finding links to it.${caveat}</p>
      ${table(['Address', 'Services', 'From', 'Reaches', 'By rules'], exposure.map(row))}`,
  };
}

export function listSections(report: Report): Section[] {
  const { findings, planned, resolved, controls, warnings } = report;
  const rankOf = new Map(findings.map(({ id }, rank) => [id, rank]));
  const named: Named = (ids = []) =>
    ids
      .flatMap((id) => rankOf.get(id) ?? [])
      .sort((a, b) => a - b)
      .map((rank) => findings[rank] as Finding);
  const resolvedRows = resolved.map(({ title, target, id }) => [
    html`<span class="resolved" id="${anchorOf(id)}">${title}</span>`,
    target,
    code(id),
  ]);
  const controlRows = CONTROL_ORDER.flatMap((status) => controls.filter((control) => control.status === status)).map(
    (control) => [
      mark(control.status),
      html`<b>${control.pack} ${control.id}</b> ${control.title}`,
      control.target,
      [control.reason, findingLinks(named(control.findings), 'control', controlValue(control))],
    ],
  );
  return [
    {
      id: 'resolved',
      heading: planned ? 'Would cure' : 'Resolved',
      size: resolved.length,
      body: table(['Finding', 'Target', 'Id'], resolvedRows),
    },
    waiverSection(report, named),
    {
      id: 'controls',
      heading: 'Controls',
      size: controls.length,
      body: table(['Status', 'Control', 'Target', 'Basis'], controlRows),
    },
    { id: 'warnings', heading: 'Warnings', size: warnings.length, body: problemList(warnings) },
  ];
}

/** Those that need attention, then all that are in force. A baseline's many waivers share a reason, and so a row. */
function waiverSection({ findings, waivers }: Report, named: Named): Section {
  const notices = waivers.map((notice) => [
    mark(notice.status),
    [notice.reason, html` <small>${notice.line && `line ${notice.line}: `}${code(notice.selects)}</small>`],
    notice.expires,
    findingLinks(named(notice.findings), 'waiver', noticeValue(notice)) || (notice.status === 'unused' && 'Nothing'),
  ]);
  const waived = findings.flatMap((finding) => (finding.waived ? { finding, ...finding.waived } : []));
  const inForce = [...groupBy(waived, waiverValue)].map(([value, alike]) => {
    const covered = alike.map(({ finding }) => finding);
    return [mark('in-force'), alike[0]?.reason, alike[0]?.expires, findingLinks(covered, 'waiver', value)];
  });
  const rows = [...notices, ...inForce];
  return {
    id: 'waivers',
    heading: 'Waivers',
    size: rows.length,
    body: table(['Status', 'Reason', 'Expires', 'Covers'], rows),
  };
}

function mark(status: string): Markup {
  return html`<span class="mark ${status}">${status.replace('-', ' ')}</span>`;
}
