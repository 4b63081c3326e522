import { execFile } from 'node:child_process';
import { lstat, mkdir, readdir, symlink, truncate, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { openFile, openStore } from '../../lib/storage/open.ts';
import { MOST_BYTES } from '../../lib/storage/store.ts';
import { decodeText } from '../../lib/text.ts';
import { finding, labels, project, result } from '../history/runs.ts';
import { folderWith } from '../support/check.ts';
import { fakeS3, s3Error } from '../support/fake-s3.ts';

const increment = (bytes) => String(Number(bytes ? decodeText(bytes) : 0) + 1);
const onDisk = async () => openStore('new/reports', await folderWith());
const inS3 = async () => {
  await fakeS3({ buckets: ['drift'] });
  return openStore('s3://drift/prod', '');
};

describe.each([
  ['a folder', onDisk],
  ['S3', inS3],
])('a store in %s', (_, open) => {
  test('gives back what was put, and nothing for what was not', async () => {
    const store = await open();
    await store.put('a b/é+%.json', 'één');
    expect(decodeText(await store.get('a b/é+%.json'))).toBe('één');
    expect(await store.get('other')).toBeUndefined();
  });

  test('loses none of several updates at once', async () => {
    const store = await open();
    await Promise.all(Array.from({ length: 10 }, () => store.update('count', increment)));
    expect(decodeText(await store.get('count'))).toBe('10');
  });

  test('keeps the file when an update declines or throws', async () => {
    const store = await open();
    await store.put('count', '1');
    await store.update('count', () => undefined);
    await expect(store.update('count', () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    await store.update('count', increment);
    expect(decodeText(await store.get('count'))).toBe('2');
  });
});

describe('on disk', () => {
  test('processes exclude each other, and leave no lock or draft behind', async () => {
    const folder = await folderWith();
    const script = `
      const { openStore } = await import(${JSON.stringify(new URL('../../lib/storage/open.ts', import.meta.url))});
      const store = await openStore('.', process.argv[1]);
      for (let round = 0; round < 40; round++) await store.update('count', (bytes) => String(Number(bytes ?? 0) + 1));`;
    const args = ['--import', 'tsx', '--input-type', 'module', '--eval', script, folder];
    await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, args)));
    expect(decodeText(await (await openStore('.', folder)).get('count'))).toBe('120');
    expect(await readdir(folder)).toEqual(['count']);
  });

  test('the lock of a process that died is taken over', async () => {
    const folder = await folderWith({ count: '1' });
    await mkdir(join(folder, 'count.lock'));
    await utimes(join(folder, 'count.lock'), 0, 0);
    const store = await openStore('.', folder);
    await store.update('count', increment);
    expect(decodeText(await store.get('count'))).toBe('2');
  });

  test('a linked file stays a link', async () => {
    const folder = await folderWith({ real: '1' });
    await symlink('real', join(folder, 'link'));
    await (await openStore('.', folder)).update('link', increment);
    expect((await lstat(join(folder, 'link'))).isSymbolicLink()).toBe(true);
  });

  test('a file past the limit is refused unread', async () => {
    const folder = await folderWith({ huge: '' });
    await truncate(join(folder, 'huge'), MOST_BYTES + 1);
    await expect((await openStore('.', folder)).get('huge')).rejects.toThrow('larger than the limit of 256 MB');
  });
});

describe('in S3', () => {
  test.each([
    ['s3://drift', 's3://drift/key'],
    ['s3://drift/', 's3://drift/key'],
    ['S3://drift/a/b//', 's3://drift/a/b/key'],
  ])('%s holds %s', async (location, located) => {
    expect((await openStore(location, '')).locate('key')).toBe(located);
  });

  test.each([
    ['a race', 'PutObject', () => s3Error(409, 'ConditionalRequestConflict')],
    ['throttling', 'PutObject', () => s3Error(503, 'SlowDown')],
    ['a reply that is cut off', 'GetObject', (proceed) => ({ ...proceed(), cutAt: 1 })],
  ])('%s is ridden out', async (_, operation, reply) => {
    const s3 = await fakeS3({ objects: { 'drift/count': '41' } });
    const replies = [reply, reply];
    s3.fault = (request, proceed) => (request.operation === operation ? replies.shift()?.(proceed) : undefined);
    await (await openStore('s3://drift', '')).update('count', increment);
    expect([s3.text('drift/count'), replies]).toEqual(['42', []]);
  });

  test('a run is kept under the prefix, and its history carries over', async () => {
    const s3 = await fakeS3({
      objects: { 'drift/waivers.yaml': 'waivers: [{ finding: aa, reason: Known, expires: 2030-01-01 }]' },
    });
    const { run } = await project({ config: { reports: 's3://drift/prod', waivers: 's3://drift/waivers.yaml' } });
    await run([result('east', [finding('aa')], { firewall: [] })]);
    const report = await run([result('east', [finding('aa')])]);
    expect([report.status, labels(report)]).toEqual(['clean', { aa: 'ongoing' }]);
    expect(JSON.parse(s3.text('drift/prod/latest.json'))).toEqual(report);
    expect(s3.keys()).toEqual(
      expect.arrayContaining(['drift/prod/firewalls/night-1/east.json.gz', 'drift/prod/runs/night-2/report.json']),
    );
  });

  test.each([
    ['GetObject', 'Allow s3:GetObject and s3:ListBucket'],
    ['PutObject', 'Allow s3:PutObject'],
  ])('a denied %s makes the run incomplete, and costs neither the report nor the history', async (operation, cure) => {
    const s3 = await fakeS3({ buckets: ['drift'] });
    const { run } = await project({ config: { reports: 's3://drift' } });
    const findings = [result('east', [finding('aa')])];
    await run(findings);
    s3.fault = (request) => (request.operation === operation ? s3Error(403, 'AccessDenied') : undefined);
    const denied = await run(findings);
    expect(denied).toMatchObject({ status: 'incomplete', findings: [{ id: 'aa' }] });
    expect(denied.problems[0].message).toContain(cure);
    s3.fault = undefined;
    expect(labels(await run(findings))).toEqual({ aa: 'ongoing' });
  });
});

test.each([
  ['s3://drift', 'names no file'],
  ['s3://drift/waivers/', 'names no file'],
])('%s is refused as a file', async (location, message) => {
  await expect(openFile(location, '', openStore)).rejects.toThrow(message);
});
