import { chmod, rm, symlink, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../support/check.ts';
import { LOCK, LOCKED, read, stateOf, urisOf } from './support.ts';

const state = stateOf();

test.each([
  ['./terraform.tfstate', ['terraform.tfstate']],
  ['./*.tfstate', ['terraform.tfstate']],
  ['terraform.tfstate*', ['terraform.tfstate']],
  ['terraform.tfstate.d/*/terraform.tfstate', ['terraform.tfstate.d/dev/terraform.tfstate']],
  ['prod (é)/*.tfstate', ['prod (é)/net[1].tfstate']],
  ['*(é)/*.tfstate', ['prod (é)/net[1].tfstate']],
  ['prod (é)/net[1].tfstate', ['prod (é)/net[1].tfstate']],
  ['{apps,none}/*', ['apps/web']],
  ['apps/', ['apps/web']],
  ['**', ['apps/web', 'prod (é)/net[1].tfstate', 'terraform.tfstate', 'terraform.tfstate.d/dev/terraform.tfstate']],
])('%s finds the states, and passes over all else', async (pattern, uris) => {
  const folder = await folderWith({
    'terraform.tfstate': state,
    'terraform.tfstate.backup': state,
    'terraform.tfstate.1700000000.backup': state,
    'terraform.tfstate.d/dev/terraform.tfstate': state,
    'prod (é)/net[1].tfstate': state,
    'apps/web': state,
    'apps/web.backup': state,
    'apps/never-written.tfstate': '',
    'apps/stub.tfstate': { version: 3, backend: { type: 's3' } },
    'apps/tfplan': 'PK\x03\x04',
    'apps/plan.json': { format_version: '1.2', terraform_version: '1.15.5', planned_values: {} },
    'apps/package.json': { version: '1.0.0' },
    'apps/README.md': '# Apps',
    '.terraform/modules/example/terraform.tfstate': state,
  });
  const found = await read(pattern, { folder });
  expect(found.problems).toEqual([]);
  expect(urisOf(found)).toEqual(uris);
});

test('a damaged state under a glob is a problem, and the others are still read', async () => {
  const folder = await folderWith({
    'a.tfstate': state,
    'b.tfstate': 'oops',
    c: 'oops',
    'd.json': '{"version": 4, "ser',
  });
  const found = await read('*', { folder });
  expect(urisOf(found)).toEqual(['a.tfstate']);
  expect(found.problems.map((problem) => problem.state)).toEqual(['b.tfstate', 'c', 'd.json']);
});

test.each([
  ['./none.tfstate', /No state matches .\/none.tfstate/],
  ['none/**', /No state matches/],
  ['docs/*', /No state matches/],
  ['docs', /folder. Write docs\/\*\*\/\*.tfstate/],
])('%s is a problem', async (pattern, message) => {
  const { problems } = await read(pattern, { folder: await folderWith({ 'docs/a.md': 'text' }) });
  expect(problems).toEqual([{ state: pattern, message: expect.stringMatching(message) }]);
});

test('a state is spelled as its pattern was, and read once however it is reached', async () => {
  const folder = await folderWith({ 'live/a.tfstate': state, 'config/driftwall.yaml': '' });
  await symlink(join(folder, 'live'), join(folder, 'link'));
  const options = { folder: join(folder, 'config') };
  const found = await read(['../live/*.tfstate', '../link/a.tfstate', join(folder, 'live/a.tfstate')], options);
  expect(found.problems).toEqual([]);
  expect(urisOf(found)).toEqual(['../live/a.tfstate']);
  expect(urisOf(await read(join(folder, 'live/*'), options))).toEqual([join(folder, 'live/a.tfstate')]);
});

test.skipIf(process.getuid?.() === 0)(
  'a folder that cannot be opened is a problem, unless it is excluded',
  async () => {
    const folder = await folderWith({ 'a.tfstate': state, 'private/b.tfstate': state });
    await chmod(join(folder, 'private'), 0);
    const [all, rest] = await Promise.all([
      read('**', { folder }),
      read({ uri: '**', exclude: ['private'] }, { folder }),
    ]);
    await chmod(join(folder, 'private'), 0o700);
    expect(all.problems).toMatchObject([{ message: expect.stringContaining('permission was denied') }]);
    expect([urisOf(rest), rest.problems]).toEqual([['a.tfstate'], []]);
  },
);

test('a locked state is left out, with who holds it and since when', async () => {
  const folder = await folderWith({ 'a.tfstate': state, '.a.tfstate.lock.info': LOCK, 'b.tfstate': state });
  const found = await read('*', { folder });
  expect(urisOf(found)).toEqual(['b.tfstate']);
  expect(found.problems).toEqual([{ state: 'a.tfstate', message: LOCKED }]);
});

test('a hostile lock record stays text', async () => {
  const lock = { ID: '$(reboot)', Who: '\x1b[2Jme\n', Created: 7 };
  const { problems } = await read('a', { folder: await folderWith({ a: state, '.a.lock.info': lock }) });
  expect(problems[0].message).toMatch(/^The state is locked by \[2Jme\. .*force-unlock LOCK_ID/);
});

test('a state past the size limit is refused', async () => {
  const folder = await folderWith({ 'a.tfstate': state });
  await truncate(join(folder, 'a.tfstate'), 2 ** 33);
  expect((await read('*', { folder })).problems[0].message).toContain('limit of 256 MB');
});

test('what changes after the read is named, and nothing else', async () => {
  const names = ['same', 'rewritten', 'locked', 'removed'];
  const folder = await folderWith({
    ...Object.fromEntries(names.map((name) => [name, state])),
    filled: '',
    'a.log': '',
  });
  const { changedSinceRead } = await read('*', { folder });
  expect(await changedSinceRead()).toEqual([]);

  const write = (name, content) => writeFile(join(folder, name), JSON.stringify(content));
  await write('rewritten', stateOf([], 2));
  await write('.locked.lock.info', LOCK);
  await rm(join(folder, 'removed'));
  await Promise.all([write('new', state), write('filled', state), write('a.log', 'text')]);
  expect(await changedSinceRead()).toEqual([
    { state: 'locked', message: LOCKED },
    { state: 'removed', message: expect.stringContaining('removed') },
    { state: 'rewritten', message: expect.stringContaining('rewritten') },
    { state: 'filled', message: expect.stringContaining('appeared') },
    { state: 'new', message: expect.stringContaining('appeared') },
  ]);
});
