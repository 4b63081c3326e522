import { describe, expect, it } from 'vitest';
import { flowText } from '../../lib/findings/phrases.ts';
import { valueWords } from '../../lib/findings/value-words.ts';
import { withDistinctTitles } from '../../lib/judge/distinct-titles.ts';
import { render, renderChanges } from '../../lib/report/formats/index.ts';
import {
  change,
  finding,
  flow,
  largeReport,
  PUBLISHED,
  reportNamed,
  reportWith,
  unmanagedRule,
  WAIVED,
  WAY_IN,
} from './samples.ts';

const FORMATS = ['text', 'markdown', 'html', 'sarif', 'csv'];

const shown = (report, format = 'text', options = {}) => render(format, { report, rules: [] }, options);
const headingsOf = (text) => text.match(/^(?:CRITICAL|HIGH|MEDIUM|LOW) .*/gm);
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const gap = (title) => finding({ kind: 'policy', check: 'deny-by-default', severity: 'high', title });

it.each([
  [{ via: '198.51.100.25' }, '203.0.113.7 → 198.51.100.25 → db-01 (10.0.3.11) on tcp/22, by rule temp'],
  [{ stoppedBy: '/r', stoppedByName: 'drop' }, 'on tcp/22, by rule temp, but rule drop still stops it'],
])('words a flow with %j', (fields, text) => {
  expect(flowText(flow('outside', 'db', 'tcp/22', fields))).toContain(text);
});

it.each([
  [['a', 'b'], '["a","b"]'],
  [[{ scope: 'env', tag: 'dev' }], 'env|dev'],
  [[{ protocol: 'TCP', ports: ['22', '80'], source_ports: [] }], 'protocol: TCP, ports: (22, 80)'],
  [
    [
      [
        { member_type: 'VirtualMachine', key: 'Tag', operator: 'EQUALS', value: 'env|prod' },
        { member_type: 'VirtualMachine', key: 'Name', operator: 'STARTSWITH', value: 'db' },
      ],
      [{ member_type: 'Segment', key: 'Tag', operator: 'EQUALS', value: 'dmz' }],
    ],
    'VM tag is env|prod and VM name starts with db; Segment tag is dmz',
  ],
])('says a value in words (%#)', (value, words) => {
  expect(valueWords(value)).toBe(words);
});

it('gives no two findings of a target one title', () => {
  const rule = (position, fields) => unmanagedRule('New Rule', 'old', position, { title: 'In old', ...fields });
  const findings = [
    rule(1),
    rule(2),
    rule(3, { target: 'other' }),
    finding({ id: 'a', title: 'B' }),
    finding({ id: 'b', title: 'B' }),
  ];
  expect(withDistinctTitles(findings).map(({ title }) => title)).toEqual([
    'In old (1 of 12)',
    'In old (2 of 12)',
    'In old',
    'B (a)',
    'B (b)',
  ]);
});

it.each(FORMATS)('%s has the unchecked counts, the teams and the way in', async (format) => {
  const report = reportWith({
    findings: [finding({ teams: ['payments'], flows: [PUBLISHED] })],
    targets: [{ name: 'nsx', kind: 'nsx-t', checked: 9, lightlyChecked: [{ type: 'nsxt_a', count: 2 }] }],
    unchecked: [{ target: 'nsx', type: 'nsxt_b', count: 3 }],
  });
  const text = await shown(report, format);
  expect(text).toContain('3 resources unchecked; 2 resources checked only for being gone or edited.');
  expect(text).toContain('payments');
  expect(text).toContain('203.0.113.7 → 198.51.100.25 → db-01');
});

it.each(['text', 'markdown'])('%s has the path, and what the outside can reach', async (format) => {
  const text = await shown(reportWith({ findings: [finding({ flows: [PUBLISHED] })], exposure: [WAY_IN] }), format);
  expect(text).toContain('publish-db: 198.51.100.25 → 10.0.3.11; edge: allow (the NAT rule bypasses it); distributed');
  expect(text).toMatch(/What the outside can reach.*outside → 198.51.100.25 → db-01 on tcp\/22, by api-to-db/s);
});

describe('the first screen', () => {
  it('puts the worst gap first, and a critical finding before the other gaps', async () => {
    const findings = [
      finding({ severity: 'high', title: 'other' }),
      gap('one'),
      gap('two'),
      finding({ severity: 'critical', title: 'open' }),
    ];
    expect(headingsOf(await shown(reportWith({ findings })))).toEqual([
      'HIGH  one',
      'CRITICAL  open',
      'HIGH  two',
      'HIGH  other',
    ]);
  });

  it('folds by kind, and names a critical or new finding among hundreds', async () => {
    const findings = [
      ...many(300, (at) => unmanagedRule(`r${at}`, 'old', at, { severity: 'high', history: 'ongoing' })),
      ...many(40, (at) => gap(`namespace ${at}`)),
      ...many(4, (at) => unmanagedRule(`wide${at}`, 'old', at, { severity: 'critical', history: 'ongoing' })),
      unmanagedRule('tonight', 'old', 1, { severity: 'low', history: 'new' }),
      ...many(200, () => finding({ waived: WAIVED })),
    ];
    const text = await shown(reportWith({ findings }));
    expect(text.split('\n').slice(2, 6)).toEqual([
      'By cause',
      '  HIGH      40  No deny by default',
      '  CRITICAL   4  Firewall rules that are not in Terraform',
      '  HIGH     301  Firewall rules that are not in Terraform (1 new or altered)',
    ]);
    for (const name of ['wide0', 'wide1', 'wide2', 'wide3', 'tonight']) expect(text).toContain(`Rule ${name} in old`);
    expect(text).toContain(`200 medium (${WAIVED.reason}`);
    expect(text.split('\n').length).toBeLessThan(100);
  });

  it('names each of a dozen findings of one kind', async () => {
    const findings = many(12, () => finding());
    const text = await shown(reportWith({ findings }));
    expect(findings.filter(({ id }) => !text.includes(id))).toEqual([]);
  });

  it('shows every finding with --all', async () => {
    const report = largeReport(300);
    const text = await shown(report, 'text', { all: true });
    expect(report.findings.filter(({ id }) => !text.includes(id))).toEqual([]);
  });

  it('lets no name act on a terminal, folded or not', async () => {
    const report = reportNamed('a\u001b[2J\rb');
    const findings = many(12, (at) => report.findings.map((one) => ({ ...one, id: `${at}` }))).flat();
    for (const each of [report, { ...report, findings }, { ...report, planned: [change(findings[0])] }]) {
      expect(await shown(each)).not.toMatch(/[^\P{Cc}\n]/u);
    }
  });
});

describe.each(['text', 'markdown'])('a list of changes as %s', (format) => {
  const widened = change({
    severity: 'critical',
    title: 'Widened',
    address: 'nsxt_policy_security_policy.shop',
    changes: [{ attribute: 'source_groups', expected: ['api'], actual: ['ANY'] }],
    flows: [flow('outside', 'db', 'tcp/5432')],
    changedBy: { user: 'jsmith' },
  });
  const groups = many(40, (at) =>
    change({ action: 'create', object: { type: 'group', id: `/${at}`, name: `g${at}` } }),
  );

  it('has the worst first, in full, and folds the harmless', async () => {
    const text = await renderChanges(format, [...groups, widened], 'since Monday');
    expect(text).toMatch(
      /41 changes since Monday; 1 opened traffic.*Widened.*tcp\/5432.*"api".*"ANY".*policy.shop.*jsmith/s,
    );
    expect(text).toMatch(/create 40 of type group \(g0, g1, g2 and 37 more\)/);
    expect(await renderChanges(format, groups, 'since Monday', { all: true })).toContain('/39');
  });
});
