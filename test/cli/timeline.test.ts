import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { momentOf } from '../../lib/dates.ts';
import { letIn, nightly, SSH, twoTiers } from '../history/nightly-nsx.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();

/** On the 2nd Terraform adds a group, on the 3rd the manager is down, and on the 4th someone widens a group by hand. */
async function fourNights() {
  const { estate, db } = twoTiers();
  const group = estate.handMadeGroup('partners', ['10.9.0.5']);
  letIn(estate, group, db);
  const world = await nightly(estate);
  await world.check();
  estate.policy({
    name: 'ops',
    category: 'Application',
    sequence: 200,
    rules: [{ name: 'jump', from: ['10.8.0.1'], to: db, services: SSH }],
  });
  estate.vm('db-02', '10.0.3.12', 'tier|db');
  world.states = estate.states();
  await world.check();
  world.fault = () => ({ status: 500 });
  await world.check();
  world.fault = undefined;
  estate.setAddresses(group, ['0.0.0.0/0']);
  await world.check();
  world.fault = () => expect.unreachable('the timeline needs no manager');
  return (...args) => driftwall(args, { cwd: world.folder });
}

it('runs, diff and reach --run look back through stored runs', async () => {
  const run = await fourNights();
  expect((await run('runs')).stdout.split('\n')).toEqual([
    'night-1  2027-01-01 02:00 UTC  clean       1 info',
    'night-2  2027-01-02 02:00 UTC  clean       1 info',
    'night-3  2027-01-03 02:00 UTC  incomplete  1 problem',
    'night-4  2027-01-04 02:00 UTC  findings    1 critical, 1 low, 1 info',
    '',
  ]);

  const whole = await run('diff', '--since', '1 Jan 2027', '--format', 'json');
  const { changes } = JSON.parse(whole.stdout);
  expect(whole.code).toBe(0);
  expect(changes[0]).toMatchObject({
    action: 'update',
    severity: 'critical',
    object: { name: 'partners' },
    changedBy: { user: 'mallory' },
  });
  expect(changes[0].address).toBeUndefined();
  expect(changes).toContainEqual(
    expect.objectContaining({
      action: 'create',
      address: 'nsxt_policy_security_policy.ops',
      object: expect.objectContaining({ name: 'ops' }),
    }),
  );
  expect(changes.map(({ object }) => object.name)).toContain('db-02');

  // The run of the 3rd read nothing, so the 2nd's stands for it.
  const late = await run('diff', '--since', '2027-01-03', '--until', 'night-4', '--format', 'markdown');
  expect(late.stdout).toMatch(/1 change between .?2027-01-02.* and .?2027-01-04/);
  const early = await run('diff', '--since', 'night-1', '--until', '2027-01-02T02:00Z');
  expect(early.stdout).toMatch(/10\.8\.0\.1 → db-0\d .* tcp\/22/);
  expect(early.stdout).not.toContain('partners');
  expect(await run('diff', '--since', 'night-1', '--until', '2027-01-03')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('night-3 could not read it'),
  });

  const verdictOn = async (when) =>
    JSON.parse(
      (
        await run(
          'reach',
          '-t',
          'nsx-t',
          '--from',
          '203.0.113.7',
          '--to',
          'vm:db-01',
          '--service',
          'tcp/22',
          '--run',
          when,
          '-f',
          'json',
        )
      ).stdout,
    );
  expect(await verdictOn('2027-01-03')).toMatchObject({ run: 'night-2', verdict: 'deny' });
  expect(await verdictOn('LATEST')).toMatchObject({ run: 'night-4', verdict: 'allow' });

  for (const [args, message] of [
    [['--since', '2026-12-31'], 'No run is stored at or before'],
    [['--since', 'night-9'], 'There is no run night-9'],
    [['--since', '01/02/2027'], 'could mean'],
    [['--since', 'latest', '--until', 'night-1'], 'Swap them'],
  ]) {
    expect(await run('diff', ...args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  }
});

it('lists the runs that version 0.1 stored, wherever --reports says that they are', async () => {
  const { folder } = await nightly(twoTiers().estate);
  await cp(join(import.meta.dirname, '../history/fixtures/format-1'), join(folder, 'old'), { recursive: true });
  const { stdout } = await driftwall(['runs', '--reports', 'old', '-f', 'json'], { cwd: folder });
  expect(JSON.parse(stdout).runs).toMatchObject([
    { id: 'night-2', at: '2027-01-02T02:00:00.000Z', status: 'findings' },
  ]);
  expect(await driftwall(['diff', '--reports', 'old', '--since', 'latest'], { cwd: folder })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Version 0.1 stored none'),
  });
});

it.each([
  ['2027-01-04', '2027-01-04T23:59:59.999Z'],
  ['4 January 2027 9:30', '2027-01-04T09:30:59.999Z'],
  ['2027-01-04 02:00 UTC', '2027-01-04T02:00:59.999Z'],
  ['2027-01-04T02:00:05+01:00', '2027-01-04T01:00:05.999Z'],
  ['2027-01-04T02:00:05.120Z', '2027-01-04T02:00:05.120Z'],
  ['2027-01-04 25:00', undefined],
  ['2027-02-30', undefined],
])('reads %s as up to %s', (text, moment) => {
  expect(momentOf(text)?.toISOString()).toBe(moment);
});
