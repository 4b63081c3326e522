import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { runInStack } from '../../lib/lambda/gate-client.ts';
import { pack, unpack } from '../../lib/lambda/packing.ts';
import { PROJECT } from '../../scripts/bundle.ts';
import { driftIn, folderWith } from '../support/check.ts';
import { runProgram } from '../support/program.ts';
import { crash, deployed, lambdaWith } from './support.ts';

const EAST = 's3://states/east/main.tfstate';
const LAMBDA_BYTES = 6 * 2 ** 20;

const ask = (request = {}, functionName = 'driftwall-invoke') =>
  runInStack({ functionName }, { id: 'gate', startedAt: '', ...request });
const isInvoke = ({ url }) => url.pathname.endsWith('/invocations');
const packed = (value) => pack(value).toString('base64');

async function running() {
  const aws = await deployed();
  aws.onStart = aws.run;
  return aws;
}

function driftwall(cwd, ...args) {
  return runProgram(join(PROJECT, 'node_modules/.bin/tsx'), [join(PROJECT, 'bin/driftwall.ts'), ...args], { cwd });
}

describe('a run in the stack', () => {
  it('gives the report that it stored', async () => {
    const aws = await running();
    const result = await ask();
    expect(result.report).toEqual(aws.storedReport('gate'));
    expect(result).toEqual(unpack(aws.s3.objects.get('own/work/results/gate.json.gz').body));
  });

  it("is narrowed to one team's state, without a digest or metrics", async () => {
    const aws = await running();
    const { report } = await ask({ states: [EAST] });
    expect(report.targets).toMatchObject([{ name: 'east' }]);
    expect(aws.digests).toEqual([]);
    expect(aws.logs.filter(({ _aws }) => _aws)).toEqual([]);
  });

  it('is joined, not started again, when an answer is lost or the function crashes once', async () => {
    const aws = await running();
    const faults = [{ status: 502 }, crash({ errorType: 'Runtime.ExitError' })];
    aws.fault = async (request, proceed) =>
      isInvoke(request) && faults.length > 0 ? (await proceed()) && faults.shift() : undefined;
    expect((await ask()).report.status).toBe('findings');
    expect(faults).toEqual([]);
    expect([...aws.executions.keys()]).toEqual(['gate']);
    expect(aws.digests).toHaveLength(1);
  });

  it('is waited for within one call while the function has time', async () => {
    const aws = await running();
    expect(await aws.call('gate', { id: 'gate', ask: packed({}) }, lambdaWith(60_000))).toMatchObject({
      status: 'finished',
    });
  });

  it("takes a plan, and gives a report, that are each larger than Lambda's limit", async () => {
    const aws = await deployed();
    const plan = Array.from({ length: 100_000 }, (_, n) => ({
      address: `module.site.nsx_service.port["${n}"]`,
      type: 'nsx_service',
      name: `port-${n}`,
    }));
    const result = { report: await aws.run('other'), rules: [] };
    result.report.run.id = 'gate';
    result.report.findings[0].detail = randomBytes(LAMBDA_BYTES + 1).toString('hex');
    aws.s3.put('own/work/results/gate.json.gz', pack(result));
    aws.onStart = (id) => Object.assign(aws.executions.get(id), { status: 'SUCCEEDED' });
    const sizes = [];
    aws.fault = async (request, proceed) => {
      const reply = isInvoke(request) ? await proceed() : undefined;
      if (reply) sizes.push(request.body.length, reply.body.length);
      return reply;
    };

    expect(JSON.stringify(await ask({ plan })) === JSON.stringify(result)).toBe(true);
    expect(JSON.stringify(plan).length).toBeGreaterThan(LAMBDA_BYTES);
    expect(unpack(aws.s3.objects.get('own/work/asks/gate.json.gz').body).plan).toHaveLength(plan.length);
    expect(Math.max(...sizes)).toBeLessThan(LAMBDA_BYTES);
  });

  it('refuses a plan past the limit before it calls', async () => {
    const aws = await running();
    const plan = [{ address: 'a.b', type: 'a', name: randomBytes(5 * 2 ** 20).toString('base64') }];
    await expect(ask({ plan })).rejects.toThrow('The plan creates too much to send');
    expect(aws.s3.requests).toEqual([]);
  });

  it('is not started for a target that the stack lacks', async () => {
    const aws = await running();
    await expect(ask({ targets: ['north'] })).rejects.toThrow(
      'No target is named north. The configuration has east and west.',
    );
    expect(aws.executions.size).toBe(0);
  });

  it('is not started for a request that the stack does not understand', async () => {
    const aws = await running();
    expect(await aws.call('gate', { id: 'gate', ask: packed({ newer: true }) })).toMatchObject({
      status: 'failed',
      message: expect.stringContaining('version'),
    });
  });

  it("is never answered with another run's verdict", async () => {
    const aws = await running();
    await ask({ targets: ['west'] });
    await expect(ask({ targets: ['east'] })).rejects.toThrow('belongs to a run that checks something else');
    aws.executions.set('night', { status: 'SUCCEEDED', input: '{}' });
    await expect(ask({ id: 'night' })).rejects.toThrow('belongs to a run that checks something else');
  });

  it.each([
    ['FAILED', 'The run failed without a report'],
    ['TIMED_OUT', 'The run timed out without a report'],
    ['ABORTED', 'The run was stopped without a report'],
    ['SUCCEEDED', 'is gone'],
  ])('is an error when it has %s and left no result', async (status, message) => {
    const aws = await deployed();
    aws.onStart = (id) => Object.assign(aws.executions.get(id), { status });
    await expect(ask()).rejects.toThrow(message);
  });

  it.each([
    [
      'a crash',
      crash({ errorType: 'TypeError', errorMessage: 'MARKER' }),
      /^The function driftwall-invoke failed: TypeError\. Its log/,
    ],
    ['null', { body: 'null' }, 'cannot be read'],
    ['a page', { body: '<html>' }, 'cannot be read'],
    [
      'a result that is no report',
      { body: JSON.stringify({ status: 'finished', part: packed({}), size: 1 }) },
      'cannot be read',
    ],
    [
      'a denial',
      { status: 403, headers: { 'x-amzn-errortype': 'AccessDeniedException' }, body: '{}' },
      'Allow lambda:InvokeFunction',
    ],
    [
      'no such function',
      { status: 404, headers: { 'x-amzn-errortype': 'ResourceNotFoundException' }, body: '{}' },
      'Deploy the stack',
    ],
  ])('is an error when Lambda answers with %s', async (_, reply, message) => {
    const aws = await deployed();
    aws.fault = () => reply;
    await expect(ask()).rejects.toThrow(message);
  });
});

describe('driftwall invoke', () => {
  it('finds what check finds and exits as it does, with no configuration at hand', async () => {
    const aws = await running();
    const args = ['--format', 'json', '--state', EAST];
    const invoked = await driftwall(await folderWith(), 'invoke', ...args);
    const checked = await driftwall(
      await folderWith({ 'driftwall.yaml': stringify({ targets: aws.targets }) }),
      'check',
      ...args,
    );
    const [remote, local] = [invoked, checked].map(({ stdout }) => JSON.parse(stdout));
    expect(driftIn(local)).not.toEqual([]);
    expect(remote.findings).toMatchObject(local.findings);
    expect([invoked.code, checked.code]).toEqual([2, 2]);
  });

  it('names what a plan promised and no state holds, and sends nothing else of the plan', async () => {
    const aws = await running();
    const change = {
      actions: ['create'],
      before: null,
      after: { name: 'ghost', description: 'MARKER' },
      after_sensitive: {},
    };
    const resource = { address: 'nsx_service.ghost', mode: 'managed', type: 'nsx_service', name: 'ghost', change };
    const plan = {
      format_version: '1.2',
      terraform_version: '1.9.0',
      variables: { password: { value: 'MARKER' } },
      planned_values: {},
      resource_changes: [resource],
    };
    const { code, stdout } = await driftwall(
      await folderWith({ 'plan.json': plan }),
      'invoke',
      '--state',
      's3://states/west/main.tfstate',
      '--plan',
      'plan.json',
    );
    expect([code, stdout]).toEqual([2, expect.stringContaining('nsx_service.ghost')]);
    const sent = unpack(Buffer.from(JSON.parse(aws.s3.requests.find(isInvoke).body).ask, 'base64'));
    expect(sent.plan).toEqual([{ address: 'nsx_service.ghost', type: 'nsx_service', name: 'ghost' }]);
    expect(JSON.stringify(sent)).not.toContain('MARKER');
  });

  it("calls the function that the configuration's stack has, and exits 1 when that fails", async () => {
    const aws = await deployed();
    aws.fault = () => crash({ errorType: 'Sandbox.Timedout' });
    const folder = await folderWith({
      'driftwall.yaml': stringify({ targets: aws.targets, stack: { name: 'drift-prod' } }),
    });
    expect(await driftwall(folder, 'invoke')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('drift-prod-invoke failed'),
    });
  });
});
