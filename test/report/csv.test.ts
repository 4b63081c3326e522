import { parse } from 'csv-parse/sync';
import { expect, it } from 'vitest';
import { runDemo } from '../../lib/demo/run-demo.ts';
import { render } from '../../lib/report/formats/index.ts';
import { busyReport, reportNamed, reportWith, WAIVED } from './samples.ts';

const demo = await runDemo();

async function rowsOf(format, report, rules = []) {
  return parse(await render(format, { report, rules }), { bom: true, columns: true });
}

it('has a row for each problem, then for each finding', async () => {
  const report = busyReport();
  const [problem, unchecked, ...rows] = await rowsOf('csv', report);
  expect(unchecked).toMatchObject({ kind: 'unchecked', title: '31 resources unchecked.' });
  expect(problem).toMatchObject({ kind: 'problem', target: 'prod-vc', title: report.problems[0].message });
  expect(rows.map(({ id }) => id)).toEqual(report.findings.map(({ id }) => id));
  expect(rows[0]).toMatchObject({
    severity: 'critical',
    attribute: 'rule[2].source_groups\nrule[2].description',
    actual: '["api","ANY"]\n"Only the whole tier"',
    position: '3',
    changed_by: 'admin',
  });
  expect(rows.filter((row) => row.waiver_reason)).toMatchObject([{ waiver_expires: WAIVED.expires }]);
});

it.each(['csv', 'rules'])('%s has only headings for an empty run, and a row for an unread target', async (format) => {
  expect(await render(format, { report: reportWith(), rules: [] })).toMatch(/^\ufeff[\w,]+\r\n$/);
  const rows = await rowsOf(
    format,
    reportWith({ problems: [{ target: 'prod-nsx', message: 'The login was refused' }] }),
  );
  expect(rows.map((row) => Object.values(row).join())).toEqual([
    expect.stringMatching(/problem.*The login was refused/),
  ]);
});

it('lists every rule with its owning state, last editor and waiver', async () => {
  const findings = demo.report.findings.map((one) => (one.kind === 'unmanaged' ? { ...one, waived: WAIVED } : one));
  const rows = await rowsOf('rules', { ...demo.report, findings }, demo.rules);
  const named = (name) => rows.find((row) => row.name === name);
  expect(rows.map(({ id }) => id)).toEqual(demo.rules.map(({ id }) => id));
  expect(named('api-to-db')).toMatchObject({ state: 'shop.tfstate', open_severity: 'critical', waiver: '' });
  expect(named('office-to-jump')).toMatchObject({ ownership: 'managed', logged: 'false', open_severity: '' });
  expect(named('temp-rdp')).toMatchObject({
    ownership: 'unmanaged',
    changed_by: 'helpdesk',
    open_severity: '',
    waiver: expect.stringContaining('Vendor access, NET-482 (until 2027-03-01)'),
  });
});

it.each(['=1+1', '+1', '-1', '@SUM(A1)', ' =1+1', '\t=1+1', '\r=1+1', '\n=1+1', '＝1+1', 'a",=1+1'])(
  'keeps %j as text',
  async (name) => {
    const rules = [{ ...demo.rules[0], name, policy: name, sources: name, changedBy: { user: name } }];
    for (const format of ['csv', 'rules']) {
      const cells = (await rowsOf(format, reportNamed(name), rules)).flatMap((row) => Object.values(row));
      expect(cells.some((cell) => cell.includes(name.slice(-2)))).toBe(true);
      expect(cells.filter((cell) => /^\s*[=+@＝-]/.test(cell))).toEqual([]);
    }
  },
);
