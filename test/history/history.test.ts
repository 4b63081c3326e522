import { readdir, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pastFirewall } from '../../lib/run/firewall-to-ask.ts';
import { openStore } from '../../lib/storage/open.ts';
import { finding, labels, night, project, resolvedIds, result } from './runs.ts';

const [a, b] = [finding('aa'), finding('bb', { state: 'b.tfstate' })];
const unmanaged = finding('cc', { kind: 'unmanaged', state: undefined });
const model = [{ part: 'firewall', id: 'dfw', name: 'dfw', kind: 'distributed', enabled: true }];

const storedFirewall = async (config, run, target) => (await pastFirewall(config, openStore, target, run)).model;

describe('a report', () => {
  test('lists the worst first, and opened traffic first within a severity', async () => {
    const flows = [{ effect: 'opened', from: {}, to: {}, service: 'tcp/22' }];
    const findings = [
      finding('01', { severity: 'low' }),
      finding('02'),
      finding('03', { flows }),
      finding('04', { severity: 'critical' }),
    ];
    const report = await (await project()).run([result('east', findings)]);
    expect(report.findings.map(({ id }) => id)).toEqual(['04', '03', '02', '01']);
  });

  test.each([
    ['clean', [finding('aa', { severity: 'info' })], []],
    ['findings', [finding('aa', { severity: 'low' })], []],
    ['incomplete', [a], [{ target: 'east', message: 'Down.' }]],
  ])('has the status %s', async (status, findings, problems) => {
    expect((await (await project()).run([result('east', findings, { problems })])).status).toBe(status);
  });

  test('has no history, and nothing is stored, without "reports"', async () => {
    const { run, folder } = await project({ config: { reports: undefined } });
    expect(labels(await run([result('east', [a])]))).toEqual({ aa: undefined });
    expect(await readdir(folder)).toEqual(['driftwall.yaml']);
  });

  test('is stored as it is returned, and only a whole run becomes the latest', async () => {
    const { run, read, folder } = await project({ names: ['east', 'west'] });
    const whole = await run([result('east', [a]), result('west')]);
    const narrowed = await run([result('west')], { targets: ['west'] });
    expect(whole.run.storedAt).toBe(join(folder, 'reports/runs/night-1/report.json'));
    expect(JSON.parse(await read('reports/runs/night-2/report.json'))).toEqual(narrowed);
    expect(JSON.parse(await read('reports/latest.json'))).toEqual(whole);
    expect(await read('reports/runs/night-2/report.html')).toContain('narrowed to west');
    expect(await read('reports/latest.html')).toContain('Run night-1');
    expect(narrowed.trend).toEqual([
      {
        run: 'night-1',
        at: night(1).toISOString(),
        problems: 0,
        findings: { critical: 0, high: 1, medium: 0, low: 0, info: 0 },
      },
    ]);
  });

  test('survives a place that cannot be written, and says so', async () => {
    const report = await (await project({ files: { reports: 'a file' } })).run([result('east', [a])]);
    expect(report).toMatchObject({ status: 'incomplete', findings: [a] });
    expect(report.problems).toEqual([
      { message: expect.stringContaining('a file is in the place of one of its folders') },
    ]);
    expect(report.run.storedAt).toBeUndefined();
  });
});

describe('history', () => {
  test('a finding is new, ongoing, altered, resolved, then new again', async () => {
    const { run } = await project();
    const altered = { ...a, digest: 'd2' };
    const nights = [];
    for (const findings of [[a], [a], [altered], [altered], [], [], [a]])
      nights.push(await run([result('east', findings)]));
    expect(nights.map((report) => labels(report).aa ?? resolvedIds(report))).toEqual([
      'new',
      'ongoing',
      'altered',
      'ongoing',
      ['aa'],
      [],
      'new',
    ]);
    expect([nights[3], nights[6]].map(({ findings }) => findings[0].firstSeen)).toEqual([
      night(1).toISOString(),
      night(7).toISOString(),
    ]);
  });

  const down = { target: 'east', message: 'Down.' };
  test.each([
    ['the manager is down', [result('east', [], { problems: [down], recalled: undefined })], {}, []],
    ['one read fails', [result('east', [], { problems: [down] })], {}, []],
    ['one state is locked', [result('east', [], { problems: [{ ...down, state: 'a.tfstate' }] })], {}, ['bb']],
    [
      'no state can be listed',
      [result('east', [], { problems: [{ ...down, state: '*.tfstate' }], states: ['*.tfstate'] })],
      {},
      [],
    ],
    ['another target is asked for', [result('west')], { targets: ['west'] }, []],
    ['one state is asked for', [result('east')], { states: ['b.tfstate'] }, ['bb']],
    ['the history was unreadable while it was checked', [result('east', [], { recalled: null })], {}, []],
  ])('when %s, what was not seen is neither resolved nor new afterwards', async (_, results, request, resolved) => {
    const { run } = await project({ names: ['east', 'west'] });
    await run([result('east', [a, b, unmanaged]), result('west')]);
    expect(resolvedIds(await run(results, request))).toEqual(resolved);
    expect(labels(await run([result('east', [a, unmanaged]), result('west')]))).toEqual({
      aa: 'ongoing',
      cc: 'ongoing',
    });
  });

  test('a run whose targets could not consult the history is not clean', async () => {
    const report = await (await project()).run([result('east', [], { recalled: null })]);
    expect(report.problems).toEqual([{ message: expect.stringContaining('history could not be read') }]);
  });

  test('a finding is not altered by a night on which its traffic could not be worked out', async () => {
    const { run } = await project();
    const opened = { ...a, flows: [{ effect: 'opened', from: {}, to: {}, service: 'tcp/22' }] };
    await run([result('east', [opened], { firewall: model })]);
    expect(labels(await run([result('east', [{ ...a, digest: 'd2' }], { problems: [down] })]))).toEqual({
      aa: 'ongoing',
    });
    expect(labels(await run([result('east', [opened], { firewall: model })]))).toEqual({ aa: 'ongoing' });
  });

  test('what only a plan shows is resolved only by a run with that plan', async () => {
    const { run } = await project();
    const plan = [{ address: 'nsxt_policy_group.web', type: 'nsxt_policy_group' }];
    const planned = finding('dd', { kind: 'missing', address: plan[0].address });
    const gate = (missing) => run([result('east', [], { plan: { held: [], missing } })], { plan });
    expect(labels(await gate([planned]))).toEqual({ dd: 'new' });
    expect(resolvedIds(await run([result('east')]))).toEqual([]);
    expect(labels(await gate([planned]))).toEqual({ dd: 'ongoing' });
    expect(resolvedIds(await gate([]))).toEqual(['dd']);
  });

  test('a run that is finished twice gives the same report, also after dying half way', async () => {
    const { run, folder } = await project();
    await run([result('east', [b])]);
    const again = () => run([result('east', [a])], { id: 'twice', now: night(2) });
    const first = await again();
    expect([labels(first), resolvedIds(first)]).toEqual([{ aa: 'new' }, ['bb']]);
    expect(await again()).toEqual(first);
    await rm(join(folder, 'reports/runs/twice'), { recursive: true });
    expect(await again()).toEqual(first);
  });

  test('runs at once lose nothing', async () => {
    const names = ['n1', 'n2', 'n3', 'n4', 'n5', 'n6'];
    const { run } = await project({ names });
    const results = names.map((target) => result(target, [finding(target, { target })]));
    await Promise.all(
      results.map((one) => run([one], { id: one.target.name, targets: [one.target.name], now: night(0) })),
    );
    expect(Object.values(labels(await run(results)))).toEqual(names.map(() => 'ongoing'));
  });

  test('a slow run does not undo what a later one saw', async () => {
    const { run, read } = await project();
    await run([result('east', [b])], { id: 'first', now: night(1) });
    await run([result('east', [a])], { id: 'later', now: night(3) });
    expect(
      resolvedIds(await run([result('east', [b])], { id: 'slow', startedAt: night(2).toISOString(), now: night(3) })),
    ).toEqual([]);
    expect(JSON.parse(await read('reports/latest.json')).run.id).toBe('later');
    const next = await run([result('east', [a])], { id: 'next', now: night(4) });
    expect([labels(next), resolvedIds(next)]).toEqual([{ aa: 'ongoing' }, []]);
  });

  test('a run whose clock was years ahead does not freeze the history', async () => {
    const { run, read } = await project();
    await run([result('east', [a, b])], { id: 'wrong-clock', now: night(1000) });
    const report = await run([result('east', [{ ...a, digest: 'd2' }])]);
    expect([labels(report), resolvedIds(report)]).toEqual([{ aa: 'altered' }, ['bb']]);
    expect(JSON.parse(await read('reports/latest.json'))).toEqual(report);
  });

  test.each([
    ['history.json', '{"formatVersion":1,"findi', 'is damaged'],
    ['history.json', '', 'is damaged'],
    ['history.json', '{"formatVersion":1}', 'is damaged'],
    ['history.json', '{"formatVersion":3}', 'Upgrade driftwall'],
    ['latest.json', '{"schemaVersion":2}', 'Upgrade driftwall'],
  ])('%s holding %j is one problem, and is left alone', async (file, content, message) => {
    const { run, read } = await project({ files: { [`reports/${file}`]: content } });
    const report = await run([result('east', [a])]);
    expect(report).toMatchObject({
      status: 'incomplete',
      findings: [a],
      problems: [{ message: expect.stringContaining(message) }],
    });
    expect(await read(`reports/${file}`)).toBe(content);
    expect(JSON.parse(await read('reports/runs/night-1/report.json'))).toEqual(report);
  });
});

describe('stored firewalls', () => {
  test('each target has its own, whatever its name, inside the reports folder', async () => {
    const names = ['../../up', '.._.._up', 'a/b', 'ü'.repeat(100)];
    const { run, config, folder } = await project({ names });
    await run(names.map((name) => result(name, [], { firewall: [{ ...model[0], name }] })));
    expect(await readdir(join(folder, 'reports/firewalls/night-1'))).toHaveLength(8);
    for (const name of names) expect(await storedFirewall(config, 'night-1', name)).toEqual([{ ...model[0], name }]);
  });

  test('are deleted after keepDays, and reports are not', async () => {
    const { run, config, folder } = await project({ config: { keepDays: 5 } });
    for (const day of [1, 4, 7]) {
      await run([result('east', [], { firewall: model })], { id: `day-${day}`, now: night(day) });
      const stored = join(folder, `reports/firewalls/day-${day}`);
      for (const file of await readdir(stored)) await utimes(join(stored, file), night(day), night(day));
    }
    expect(await readdir(join(folder, 'reports/firewalls'))).toEqual(['day-4', 'day-7']);
    expect(await readdir(join(folder, 'reports/runs'))).toHaveLength(3);
    await expect(storedFirewall(config, 'day-1', 'east')).rejects.toThrow('kept for 5 days');
  });

  test('a damaged one is refused', async () => {
    const { config, run } = await project({ files: { 'reports/firewalls/x/east.json.gz': 'not gzip' } });
    await run([result('east')], { id: 'x' });
    await expect(storedFirewall(config, 'x', 'east')).rejects.toThrow('is damaged');
  });
});
