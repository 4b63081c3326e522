import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { s3Error } from '../support/fake-s3.ts';
import { deployed } from './support.ts';

const LOCK = 'states/east/main.tfstate.tflock';

async function watching(config = {}) {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const aws = await deployed({ config: { onStateWrite: true, ...config } });
  return Object.assign(aws, {
    write: async (key, name = 'states') =>
      (await aws.call('stateWritten', { detail: { bucket: { name }, object: { key } } })).id,
    planAfter(seconds, id) {
      vi.advanceTimersByTime(seconds * 1000);
      return aws.call('plan', { id, input: { trigger: 'state-write' } });
    },
  });
}

describe('a state that is written', () => {
  it('starts a run of its target alone, which sends its news', async () => {
    const aws = await watching();
    const id = await aws.write('east/main.tfstate');
    expect(await aws.planAfter(60, id)).toEqual({ id, targets: ['east'] });
    expect((await aws.run(id)).run.narrowedTo).toEqual({ targets: ['east'] });
    expect(aws.digests).toHaveLength(1);
    expect(aws.logs.filter(({ WholeRuns }) => WholeRuns)).toEqual([]);
  });

  it('shares one run with all writes of a burst, even those that race', async () => {
    const aws = await watching();
    const keys = ['east/main.tfstate', 'west/main.tfstate', 'east/main.tfstate', 'east/other.tfstate'];
    const [id] = await Promise.all(keys.map((key) => aws.write(key)));
    expect([...aws.executions.keys()]).toEqual([id]);
    expect(await aws.planAfter(60, id)).toEqual({ id, targets: ['east', 'west'] });
  });

  it('keeps the run waiting until writes have settled', async () => {
    const aws = await watching();
    const id = await aws.write('east/main.tfstate');
    expect(await aws.planAfter(45, id)).toEqual({ waitSeconds: 15 });
    await aws.write('east/main.tfstate');
    expect(await aws.planAfter(15, id)).toEqual({ waitSeconds: 45 });
    expect(await aws.planAfter(45, id)).toMatchObject({ targets: ['east'] });
  });

  it('keeps the run waiting for the lock', async () => {
    const aws = await watching();
    aws.s3.put(LOCK, { ID: 'one' });
    const id = await aws.write('east/main.tfstate');
    expect(await aws.planAfter(600, id)).toEqual({ waitSeconds: 60 });
    aws.s3.delete(LOCK);
    expect(await aws.planAfter(60, id)).toMatchObject({ targets: ['east'] });
  });

  it('is reported as locked after an hour', async () => {
    const aws = await watching();
    aws.s3.put(LOCK, { ID: 'one' });
    const id = await aws.write('east/main.tfstate');
    await aws.planAfter(3600, id);
    expect((await aws.run(id)).problems).toMatchObject([{ message: expect.stringContaining('locked') }]);
  });

  it('is not lost when it comes just as the burst closes', async () => {
    const aws = await watching();
    const id = await aws.write('east/main.tfstate');
    aws.fault = async ({ operation, key }) => {
      if (operation !== 'PutObject' || !key.startsWith('work/asks/')) return;
      aws.fault = undefined;
      await aws.write('west/main.tfstate');
    };
    expect(await aws.planAfter(60, id)).toHaveProperty('waitSeconds');
    expect(await aws.planAfter(60, id)).toEqual({ id, targets: ['east', 'west'] });
  });

  it('gets a run of its own once the last has stopped waiting', async () => {
    const aws = await watching();
    const first = await aws.write('east/main.tfstate');
    await aws.planAfter(60, first);
    const second = await aws.write('west/main.tfstate');
    expect(await aws.planAfter(60, second)).toEqual({ id: second, targets: ['west'] });
    expect(await aws.planAfter(0, first)).toEqual({ id: first, targets: ['east'] });
  });

  it('takes over the targets of a run that died while it waited', async () => {
    const aws = await watching();
    aws.executions.get(await aws.write('east/main.tfstate')).status = 'ABORTED';
    const id = await aws.write('west/main.tfstate');
    expect(aws.executions.get(id).status).toBe('RUNNING');
    expect(await aws.planAfter(60, id)).toEqual({ id, targets: ['east', 'west'] });
  });

  it('fails its event when it cannot be noted, so that Lambda delivers it again', async () => {
    const aws = await watching();
    aws.fault = () => s3Error(403, 'AccessDenied');
    await expect(aws.write('east/main.tfstate')).rejects.toThrow('AWS denied access');
  });

  it.each(['env:/my site/main.tfstate', 'env%3A/my+site/main.tfstate'])('is known by the key %s', async (key) => {
    const targets = [
      { name: 'site', kind: 'nsx-v', url: 'https://nsx.example.com', states: 's3://states/env:/my site/*' },
    ];
    expect(await (await watching({ targets })).write(key)).toBeDefined();
  });

  it.each([
    ['a lock file', 'east/main.tfstate.tflock'],
    ['a key of no target', 'north/main.tfstate'],
    ['another bucket', 'east/main.tfstate', 'logs'],
    ["driftwall's own report", 'east/drift/latest.json'],
  ])('is not %s', async (_, key, bucket = undefined) => {
    const aws = await watching({ reports: 's3://states/east/drift' });
    await aws.write(key, bucket);
    expect(aws.executions.size).toBe(0);
  });
});
