import { groupBy } from '../../../collections.ts';
import { severityCounts } from '../../../findings/phrases.ts';
import type { Finding } from '../../../findings/schema.ts';
import { worstOf } from '../../../findings/severity.ts';
import { type Cause, causesOf, isNews, isStructural } from '../../causes.ts';
import type { FacetsOf } from './facets.ts';
import { filters } from './filters.ts';
import { findingItem, severityBadge } from './finding.ts';
import { type Content, count, html, type Markup } from './markup.ts';

/** A larger group starts closed, and more findings of one kind than this become a group. */
const LARGEST_OPEN_GROUP = 5;

type Item = (finding: Finding) => Markup;

export function findingList(findings: readonly Finding[], facetsOf: FacetsOf): Markup {
  const [open, waived] = [findings.filter(({ waived }) => !waived), findings.filter(({ waived }) => waived)];
  const [worst] = open;
  const gap = open.find(isStructural);
  const item: Item = (finding) => findingItem(finding, facetsOf, finding === worst);
  const ordered = gap ? [gap, ...open.filter((finding) => finding !== gap)] : open;
  return html`
    ${filters(findings, facetsOf)}
    ${open.length > 0 && list(entries(ordered, item))}
    ${waived.length > 0 && html`<h3>Waived</h3>${list(entries(waived, item))}`}`;
}

function list(items: Content): Markup {
  return html`<ul class="list">${items}</ul><button type="button" class="more" hidden></button>`;
}

/** Keeps the order of `findings`: what belongs together stands where the worst of it would. */
function entries(findings: readonly Finding[], item: Item): Content {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const families = groupBy(findings, (finding) => firstCause(finding, byId));
  const alone = [...families].flatMap(([first, { length }]) => (length === 1 ? first : []));
  const crowds = crowdsAmong(alone);
  const together = groupBy(families, ([first]) => crowds.get(first) ?? first);

  return [...together].map(([key, members]) => {
    const firsts = members.map(([first]) => first);
    if (members.length > 1) return group('alike', headingOf(key, firsts), firsts, item);
    return members.map(([first, family]) => {
      const effects = family.filter((finding) => finding !== first);
      const heading = `${effects.length === 1 ? 'finding follows' : 'findings follow'} from: ${first.title}`;
      return [item(first), effects.length > 0 && group('effects', heading, effects, item)];
    });
  });
}

/** Hand-made objects go by their policy, and many others of one kind by their cause. A few critical ones stay in view. */
function crowdsAmong(findings: readonly Finding[]): Map<Finding, string | Cause> {
  const crowds = new Map<Finding, string | Cause>();
  for (const cause of causesOf(findings)) {
    const isMany = cause.findings.length > LARGEST_OPEN_GROUP;
    if (cause.severity === 'critical' && !isMany) continue;
    for (const finding of cause.findings) {
      const crowd = policyKey(finding) ?? (isMany && cause);
      if (crowd) crowds.set(finding, crowd);
    }
  }
  return crowds;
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

function headingOf(crowd: string | Cause | Finding, findings: readonly Finding[]): string {
  if (typeof crowd === 'object' && 'label' in crowd) return `findings: ${crowd.label}`;
  const { object, place, target } = findings[0] as Finding;
  return `unmanaged ${object?.type.endsWith('rule') ? 'rules' : 'objects'} in ${place?.name} on ${target}`;
}

/** The script rewrites the badge, the counts and the worst title to tell of the findings that a filter leaves. */
function group(kind: string, heading: string, findings: readonly Finding[], item: Item): Markup {
  const fresh = findings.filter((finding) => isNews(finding) && !finding.waived).length;
  return html`
    <li class="group ${kind}">
      <details${findings.length <= LARGEST_OPEN_GROUP && html` open`}>
        <summary>
          ${severityBadge(worstOf(findings.map(({ severity }) => severity)))}
          <span class="title">
            <span class="size">${count(findings.length)}</span> ${heading} <span class="mark new">${fresh > 0 && `${fresh} new or altered`}</span>
            <small>Worst: ${findings[0]?.title}</small>
          </span>
          <span class="aside">${severityCounts(findings)}</span>
        </summary>
        ${list(findings.map(item))}
      </details>
    </li>`;
}
