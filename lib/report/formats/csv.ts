import { stringify } from 'csv-stringify/sync';
import { groupBy } from '../../collections.ts';
import { flowText, problemText, uncheckedText } from '../../findings/phrases.ts';
import type { Finding, Report, RuleRow, RunResult } from '../../findings/schema.ts';
import { worstOf } from '../../findings/severity.ts';
import { valueText } from '../../findings/value-words.ts';
import { printable } from '../../text.ts';
import { openingText } from '../verdict.ts';

/** A list is one line for each item. */
type Cell = string | number | boolean | string[] | undefined;

/** For each heading, how to fill its cell. */
type Columns<Item> = Record<string, (item: Item) => Cell>;

/** A finding, or a change that a preview's plan makes. */
type FindingRow = Omit<Partial<Finding>, 'kind'> & { kind: string };

const FINDING_COLUMNS: Columns<FindingRow> = {
  kind: ({ kind }) => kind,
  severity: ({ severity }) => severity,
  target: ({ target }) => target,
  title: ({ title }) => title,
  detail: ({ detail }) => detail,
  flows: ({ flows }) => flows?.map((flow) => `${flow.effect}: ${flowText(flow)}`),
  attribute: ({ changes }) => changes?.map(({ attribute }) => attribute),
  expected: ({ changes }) => changes?.map(({ expected }) => valueText(expected)),
  actual: ({ changes }) => changes?.map(({ actual }) => valueText(actual)),
  state: ({ state }) => state,
  address: ({ address }) => address,
  object_type: ({ object }) => object?.type,
  object_name: ({ object }) => object?.name,
  object_id: ({ object }) => object?.id,
  parent: ({ place }) => place?.name,
  position: ({ place }) => place?.position,
  workloads: ({ workloads }) => workloads,
  check: ({ check }) => check,
  controls: ({ controls }) => controls,
  changed_by: ({ changedBy }) => changedBy?.user,
  changed_at: ({ changedBy }) => changedBy?.at,
  history: ({ history }) => history,
  first_seen: ({ firstSeen }) => firstSeen,
  waiver_reason: ({ waived }) => waived?.reason,
  waiver_expires: ({ waived }) => waived?.expires,
  fix: ({ fix }) => fix?.split('\n'),
  id: ({ id }) => id,
  digest: ({ digest }) => digest,
  cause: ({ cause }) => cause,
  teams: ({ teams }) => teams,
};

const RULE_COLUMNS: Columns<{ rule: RuleRow; findings: Finding[] }> = {
  target: ({ rule }) => rule.target,
  firewall: ({ rule }) => rule.firewall,
  policy: ({ rule }) => rule.policy,
  position: ({ rule }) => rule.position,
  name: ({ rule }) => rule.name,
  action: ({ rule }) => rule.action,
  sources: ({ rule }) => rule.sources,
  destinations: ({ rule }) => rule.destinations,
  services: ({ rule }) => rule.services,
  applies_to: ({ rule }) => rule.appliesTo,
  enabled: ({ rule }) => rule.enabled,
  logged: ({ rule }) => rule.logged,
  ownership: ({ rule }) => rule.ownership,
  state: ({ rule }) => rule.state,
  address: ({ rule }) => rule.address,
  changed_by: ({ rule }) => rule.changedBy?.user,
  changed_at: ({ rule }) => rule.changedBy?.at,
  open_severity: ({ findings }) => {
    const open = findings.filter(({ waived }) => !waived);
    return open.length > 0 ? worstOf(open.map(({ severity }) => severity)) : undefined;
  },
  findings: ({ findings }) => findings.map(({ id, title }) => `${id}: ${title}`),
  waiver: ({ findings }) =>
    findings.flatMap(({ id, waived }) => (waived ? `${id}: ${waived.reason} (until ${waived.expires})` : [])),
  id: ({ rule }) => rule.id,
  number: ({ rule }) => rule.number,
  description: ({ rule }) => rule.description?.split(/\r?\n/),
  notes: ({ rule }) => rule.notes?.split(/\r?\n/),
  tags: ({ rule }) => rule.tags,
  teams: ({ rule }) => rule.teams,
  source_addresses: ({ rule }) => rule.sourceAddresses,
  destination_addresses: ({ rule }) => rule.destinationAddresses,
  ports: ({ rule }) => rule.ports,
  hits: ({ rule }) => rule.hits,
  last_hit_by: ({ rule }) => rule.lastHitBy,
};

/** What was not read or not compared comes first, in rows of its own kinds, so that it never looks clean. */
export function renderFindingsCsv(report: Report): string {
  const { problems, findings, planned } = report;
  const unread = problems.map(({ target, state, message }) => ({
    kind: 'problem',
    target,
    state,
    title: message.split('\n'),
  }));
  const [kind, title] = planned ? ['preview', openingText(report)] : ['unchecked', uncheckedText(report)];
  const changes = planned?.map((change) => ({ ...change, kind: `planned ${change.action}` })) ?? [];
  return sheet(FINDING_COLUMNS, title ? [...unread, { kind, title }] : unread, [...findings, ...changes]);
}

/** Problems come first here too, because the rules that could not be read are absent. */
export function renderRulesCsv({ report, rules }: RunResult): string {
  const byId = groupBy(report.findings, ({ id }) => id);
  const unread = report.problems.map((problem) => ({
    target: problem.target,
    name: 'INCOMPLETE: rules or their owners may be missing from this sheet',
    ownership: 'problem',
    findings: problemText(problem).split('\n'),
  }));
  const items = rules.map((rule) => ({ rule, findings: rule.findings.flatMap((id) => byId.get(id) ?? []) }));
  return sheet(RULE_COLUMNS, unread, items);
}

function sheet<Item>(columns: Columns<Item>, firstRows: Record<string, Cell>[], items: readonly Item[]): string {
  const [headings, fillers] = [Object.keys(columns), Object.values(columns)];
  const rows = [
    headings,
    ...firstRows.map((row) => headings.map((heading) => row[heading])),
    ...items.map((item) => fillers.map((fill) => fill(item))),
  ];
  return stringify(
    rows.map((row) => row.map(cellText)),
    // Excel needs the byte order mark to read UTF-8, and in many countries splits an unquoted cell at a semicolon.
    { bom: true, record_delimiter: 'windows', quoted_match: /[;\n]/, escape_formulas: true },
  );
}

/** Trimmed, because some spreadsheets skip spaces before they look for a formula. */
function cellText(cell: Cell = ''): string {
  return (Array.isArray(cell) ? cell.map(printable).join('\n') : printable(String(cell))).trim();
}
