import { groupBy, unique } from '../../../collections.ts';
import { severityCounts } from '../../../findings/phrases.ts';
import type { Finding } from '../../../findings/schema.ts';
import { SEVERITIES, worstOf } from '../../../findings/severity.ts';
import { compareText, plural } from '../../../text.ts';
import { findingItem, severityBadge, statusOf } from './finding.ts';
import { type Content, html, type Markup } from './markup.ts';

const LARGEST_OPEN_GROUP = 5;

export function findingList(findings: readonly Finding[]): Markup {
  const [open, waived] = [findings.filter(({ waived }) => !waived), findings.filter(({ waived }) => waived)];
  const [worst] = open;
  return html`
    ${filters(findings)}
    ${open.length > 0 && list(entries(open, worst))}
    ${waived.length > 0 && html`<h3>Waived</h3>${list(entries(waived))}`}`;
}

function filters(findings: readonly Finding[]): Markup {
  const present = (facetOf: (finding: Finding) => string): string[] =>
    unique(findings.map(facetOf)).filter(Boolean).sort(compareText);
  const severities = SEVERITIES.filter((level) => findings.some(({ severity }) => severity === level));
  const menu = (name: string, values: readonly string[]): Content =>
    values.length > 1 &&
    html`
      <select name="${name}" aria-label="Filter by ${name}">
        <option value="">Any ${name}</option>
        ${values.map((value) => html`<option value="${value}">${value}</option>`)}
      </select>`;
  return html`
    <form id="filters" role="search" autocomplete="off">
      <input type="search" name="search" aria-label="Search the findings" placeholder="Search names, addresses, ports, people ( / )">
      ${menu('severity', severities)}
      ${menu(
        'kind',
        present(({ kind }) => kind),
      )}
      ${menu(
        'target',
        present(({ target }) => target),
      )}
      ${menu('status', present(statusOf))}
      <button type="button" id="unfold">Expand all</button>
    </form>
    <p id="matches" role="status"></p>`;
}

function list(items: Content): Markup {
  return html`<ul class="list">${items}</ul><button type="button" class="more" hidden></button>`;
}

/** Keeps the order of `findings`: what belongs together stands where the worst of it would. */
function entries(findings: readonly Finding[], unfolded?: Finding): Content {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const families = groupBy(findings, (finding) => firstCause(finding, byId));
  const item = (finding: Finding): Markup => findingItem(finding, finding === unfolded);
  const together = groupBy(families, ([cause, { length }]) => (length === 1 && policyKey(cause)) || cause);

  return [...together.values()].map((members) => {
    if (members.length > 1)
      return policyGroup(
        members.map(([rule]) => rule),
        item,
      );
    return members.map(([cause, family]) => {
      const effects = family.filter((finding) => finding !== cause);
      const heading = `${plural(effects.length, 'finding follows', 'findings follow')} from: ${cause.title}`;
      return [item(cause), effects.length > 0 && group('effects', heading, effects, effects.map(item))];
    });
  });
}

function firstCause(finding: Finding, byId: ReadonlyMap<string, Finding>, seen: Finding[] = []): Finding {
  const cause = finding.cause && byId.get(finding.cause);
  if (!cause) return finding;
  // Findings that explain each other stand alone.
  return seen.includes(cause) ? (seen[0] ?? finding) : firstCause(cause, byId, [...seen, finding]);
}

function policyKey({ kind, target, place, object }: Finding): string | undefined {
  return kind === 'unmanaged' && place ? JSON.stringify([target, place.id, object?.type]) : undefined;
}

function policyGroup(rules: readonly Finding[], item: (finding: Finding) => Markup): Content {
  const { object, place, target } = rules[0] as Finding;
  const noun = object?.type.endsWith('rule') ? 'rules' : 'objects';
  return group('policy', `${rules.length} unmanaged ${noun} in ${place?.name} on ${target}`, rules, rules.map(item));
}

function group(kind: string, heading: string, findings: readonly Finding[], items: Content): Markup {
  const fresh = findings.filter((finding) => ['new', 'altered'].includes(statusOf(finding))).length;
  return html`
    <li class="group ${kind}">
      <details${findings.length <= LARGEST_OPEN_GROUP && html` open`}>
        <summary>
          ${severityBadge(worstOf(findings.map(({ severity }) => severity)))}
          <span class="title">
            ${heading} ${fresh > 0 && html`<span class="mark new">${fresh} new or altered</span>`}
            <small>Worst: ${findings[0]?.title}</small>
          </span>
          <span class="aside">${severityCounts(findings)}</span>
        </summary>
        ${list(items)}
      </details>
    </li>`;
}
