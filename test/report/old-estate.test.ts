import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { reportSchema } from '../../lib/findings/schema.ts';
import { render } from '../../lib/report/formats/index.ts';
import { serving } from '../support/check.ts';
import { checkOldEstate, TEAMS } from './old-estate.ts';

const OPENING = 'Rule web-to-db in payments: source_groups is now ANY, not payments-web';

test("an old estate's first screen, each team's message and the auditors' sheet", async () => {
  const { url, requests } = await serving(() => ({ body: 'ok' }));
  const result = await checkOldEstate({
    notify: (team) => ({ slack: { env: team } }),
    config: { reports: './reports', notify: { slack: { env: 'everyone' } } },
    environment: Object.fromEntries([...TEAMS, 'everyone'].map((name) => [name, `${url}/${name}`])),
  });
  const { findings, problems } = result.report;
  expect(problems).toEqual([]);
  expect(findings.length).toBeGreaterThan(200);
  expect(new Set(findings.map(({ title }) => title)).size).toBe(findings.length);

  const lines = (await render('text', result)).split('\n');
  expect(lines.length).toBeLessThan(110);
  expect(lines.slice(2, 5)).toEqual([
    'By cause',
    expect.stringMatching(/^ {2}HIGH +1 {2}No deny by default/),
    expect.stringContaining(OPENING),
  ]);
  const summary = lines.slice(3, lines.indexOf('', 3));
  expect(summary.at(-1)).toMatch(/By team: .*payments \(\d+\).*no team \(\d+\)/);
  const counted = summary.slice(0, -1).reduce((sum, line) => sum + Number(/\d+/.exec(line)[0]), 0);
  expect(counted).toBe(findings.length);
  expect(lines.filter((line) => /^(?:CRITICAL|HIGH) /.test(line)).slice(0, 2)).toEqual([
    expect.stringContaining('No deny by default'),
    expect.stringContaining(OPENING),
  ]);

  const messageTo = (name) => {
    const own = requests.filter((request) => request.url.pathname === `/${name}`);
    expect(own).toHaveLength(1);
    return JSON.parse(own[0].body)
      .blocks.map(({ text }) => text.text)
      .join('\n');
  };
  for (const team of TEAMS) {
    const message = messageTo(team);
    const others = findings.filter(({ teams }) => !teams?.includes(team));
    expect(message).toContain(`driftwall for ${team}: `);
    expect(message).toContain('No deny by default');
    expect(message.includes(OPENING)).toBe(team === 'payments');
    expect(others.filter(({ title }) => message.includes(`: ${title}`))).toEqual([]);
  }
  expect(messageTo('everyone')).toContain(OPENING);
  expect(messageTo('everyone')).toMatch(/No team owns \d+ findings/);

  const rows = parse(await render('rules', result), { bom: true, columns: true });
  expect(rows.filter(({ ownership }) => ownership === 'unmanaged')).toHaveLength(195);
  expect(rows.find(({ name }) => name === 'r-0-0')).toMatchObject({
    policy: 'legacy 0',
    number: '2000',
    description: 'Vendor access',
    notes: 'CHG-0',
    tags: 'owner|payments',
    teams: 'payments',
    changed_by: 'helpdesk',
    source_addresses: '172.18.0.1',
    destination_addresses: expect.stringContaining('10.20.0.11'),
    ports: 'tcp/22',
  });
});

test('saying that another system sets the tags quiets them, and no other finding', async () => {
  const size = { policies: 1 };
  const before = (await checkOldEstate(size)).report.findings;
  const after = (await checkOldEstate({ ...size, target: { managedElsewhere: { tagScopes: ['app', 'tier'] } } })).report
    .findings;
  const strays = before.filter(({ check }) => check === 'stray-tag');
  expect(strays).toHaveLength(TEAMS.length * 2);
  expect(after.map(({ id }) => id)).toEqual(before.filter((one) => !strays.includes(one)).map(({ id }) => id));
});

test.each(['text', 'markdown', 'html', 'sarif', 'csv'])(
  'a report that the first release stored renders as %s',
  async (format) => {
    const stored = await readFile(
      new URL('../history/fixtures/format-1/runs/night-2/report.json', import.meta.url),
      'utf8',
    );
    const report = reportSchema.parse(JSON.parse(stored));
    const text = await render(format, { report, rules: [] });
    const open = report.findings.filter(({ waived, severity }) => !waived && severity !== 'info');
    expect(open).not.toEqual([]);
    for (const { id } of open) expect(text).toContain(id);
    expect(text.replace(/<script>.*<\/script>/s, '')).not.toContain('undefined');
  },
);
