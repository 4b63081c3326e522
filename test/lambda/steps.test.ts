import { describe, expect, it } from 'vitest';
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { driftIn } from '../support/check.ts';
import { s3Error } from '../support/fake-s3.ts';
import { deployed, lambdaWith } from './support.ts';

const driftOf = (report, name) => driftIn(report).filter(({ target }) => target === name);
const denying = (operation, prefix) => (request) =>
  request.operation === operation && request.key.startsWith(prefix) ? s3Error(403, 'AccessDenied') : undefined;

describe('the steps of a run', () => {
  it('make one report of all targets, store it and send one digest', async () => {
    const aws = await deployed();
    const report = await aws.run('night');
    expect(report).toMatchObject({ status: 'findings', problems: [], targets: [{ name: 'east' }, { name: 'west' }] });
    expect(new Set(driftOf(report, 'east').map(({ kind }) => kind))).toEqual(
      new Set(['missing', 'changed', 'unmanaged']),
    );
    expect(driftOf(report, 'west')).toEqual([]);
    expect(aws.digests).toHaveLength(1);
  });

  it('give the same report, and no second digest, when each is run twice', async () => {
    const aws = await deployed();
    const first = await aws.run('night');
    expect(await aws.run('night')).toEqual(first);
    expect(aws.digests).toHaveLength(1);
    expect(aws.logs.filter(({ WholeRuns }) => WholeRuns)).toHaveLength(1);
  });

  it('send no second digest when the last step fails after sending, and is run again', async () => {
    const aws = await deployed();
    aws.fault = denying('PutObject', 'work/results/');
    await expect(aws.run('night')).rejects.toThrow('Allow s3:PutObject');
    aws.fault = undefined;
    const report = await aws.run('night');
    expect(driftOf(report, 'east').map(({ history }) => history)).toContain('new');
    expect(aws.digests).toHaveLength(1);
  });

  it('ride out throttling', async () => {
    const aws = await deployed();
    const calm = new Set();
    aws.fault = ({ operation, key }) => {
      const kind = `${operation} ${key.split('/')[0]}`;
      if (!key || calm.has(kind)) return undefined;
      calm.add(kind);
      return s3Error(503, 'SlowDown');
    };
    expect(await aws.run('night')).toMatchObject({ status: 'findings', problems: [] });
  });

  it.each([
    ['its state', denying('GetObject', 'east/'), 's3:GetObject'],
    ['storing its scan', denying('PutObject', 'work/scans/'), "the stack's bucket"],
    ['reading its scan back', denying('GetObject', 'work/scans/'), 's3:GetObject'],
  ])('report a target as unread, and nothing of it as missing, when S3 denies %s', async (_, fault, cure) => {
    const aws = await deployed();
    aws.fault = fault;
    const report = await aws.run('night');
    expect(report.status).toBe('incomplete');
    expect(report.problems).toContainEqual(
      expect.objectContaining({ target: 'east', message: expect.stringContaining(cure) }),
    );
    expect(driftOf(report, 'east')).toEqual([]);
  });

  it.each([
    ['Sandbox.Timedout', 'ran past its 15 minutes'],
    ['Runtime.OutOfMemory', 'Raise "stack.memory"'],
    ['Lambda.EC2AccessDeniedException', 'failed with Lambda.EC2AccessDeniedException'],
  ])('turn a scan that died of %s into a problem, and report the rest', async (error, cause) => {
    const aws = await deployed();
    await aws.call('plan', { id: 'night', input: {} });
    const scans = [await aws.call('scan', { id: 'night', target: 'east' }), { target: 'west', error }];
    expect(await aws.call('report', { id: 'night', scans })).toMatchObject({ status: 'incomplete' });
    const report = aws.storedReport('night');
    expect(report.problems).toEqual([{ target: 'west', message: expect.stringContaining(cause) }]);
    expect(driftOf(report, 'east')).not.toEqual([]);
  });

  it('stop reading a silent manager before the function is killed, and say so', async () => {
    const aws = await deployed({ simulator: () => new Promise(() => {}) });
    await aws.call('plan', { id: 'night', input: {} });
    const scans = [await aws.call('scan', { id: 'night', target: 'east' }, lambdaWith(2000))];
    await aws.call('report', { id: 'night', scans });
    const report = aws.storedReport('night');
    expect(report.problems).toMatchObject([
      { target: 'east', message: expect.stringMatching(/deadline|out of time/i) },
    ]);
    expect(report.findings).toEqual([]);
  });

  it('refuse a run whose name could not be a folder', async () => {
    const aws = await deployed();
    await expect(aws.call('plan', { id: '../night', input: {} })).rejects.toThrow('a run id is up to 80 letters');
    expect(aws.s3.requests).toEqual([]);
  });

  it('keep secrets out of every log line, stored object and digest', async () => {
    const state = { ...scenario.state, outputs: { key: { value: 'MARKER-output', type: 'string', sensitive: true } } };
    const aws = await deployed({ state });
    await aws.run('whole');
    aws.s3.put('states/east/cut.tfstate', '{"version": 4, "resources": [{"password": "MARKER-cut');
    aws.s3.put('own/work/requests/broken.json.gz', 'MARKER-work');
    const failure = await aws.call('scan', { id: 'broken', target: 'east' }).catch((error) => error);
    aws.s3.delete('own/work/requests/broken.json.gz');
    expect((await aws.run('cut')).status).toBe('incomplete');

    const { username, password } = scenario.credentials;
    const everything = [JSON.stringify(aws.logs), aws.storedText(), ...aws.digests, failure.stack].join('\n');
    expect(everything).toContain('office-to-db');
    for (const secret of ['MARKER', password, btoa(`${username}:${password}`)])
      expect(everything).not.toContain(secret);
  });
});

describe('logs and metrics', () => {
  it('carry the run id on every line, and count findings, problems and time for each target', async () => {
    const aws = await deployed();
    aws.fault = denying('GetObject', 'west/');
    const report = await aws.run('night');
    expect(new Set(aws.logs.map(({ runId }) => runId))).toEqual(new Set(['night']));

    const findings = report.findings.filter(({ target, severity }) => target === 'east' && severity !== 'info');
    const [east, west, whole] = aws.logs.filter(({ _aws }) => _aws);
    expect(east).toMatchObject({ Stack: 'driftwall', Target: 'east', Findings: findings.length, Problems: 0 });
    expect(east.Duration).toBeGreaterThan(0);
    expect(east._aws.CloudWatchMetrics).toEqual([
      {
        Namespace: 'driftwall',
        Dimensions: [['Stack', 'Target']],
        Metrics: [
          { Name: 'Findings', Unit: 'Count' },
          { Name: 'Problems', Unit: 'Count' },
          { Name: 'Duration', Unit: 'Milliseconds' },
        ],
      },
    ]);
    expect(west).toMatchObject({ Target: 'west', Problems: 1 });
    expect(whole).toMatchObject({ Stack: 'driftwall', WholeRuns: 1, status: 'incomplete' });
  });
});
