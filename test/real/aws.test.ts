import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { DescribeExecutionCommand, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { stringify } from 'yaml';
import { serve } from '../../lib/demo/serve.ts';
import { teamTopicName } from '../../lib/lambda/layout.ts';
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { driftIn } from '../support/check.ts';
import { runProgram } from '../support/program.ts';
import { startMoto } from './support/moto.ts';
import {
  assumeRole,
  deploy,
  driftwall,
  executionArn,
  putObjects,
  putRolePolicy,
  putSecret,
} from './support/moto-stack.ts';
import { PROJECT } from './support/tools.ts';

const OTHER_ROLE = 'arn:aws:iam::222222222222:role/read-state';
const SHOP_STATE = 's3://tf-state/shop/terraform.tfstate';
const PATIENCE = { timeout: 90_000, interval: 250 };

let moto;
let stack;
let folder;
let s3;
let servers;
/** What each target's manager does now. */
const managers = { shop: scenario.start(false).simulator, branch: scenario.start(false).simulator };
const digests = [];

async function createOtherAccount() {
  const credentials = await assumeRole(moto, 'arn:aws:iam::222222222222:role/admin');
  const trust = { Effect: 'Allow', Principal: { AWS: 'arn:aws:iam::123456789012:root' }, Action: 'sts:AssumeRole' };
  const AssumeRolePolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement: [trust] });
  await moto.query(
    'iam',
    { Action: 'CreateRole', RoleName: 'read-state', AssumeRolePolicyDocument },
    credentials.accessKeyId,
  );
  const reading = {
    Action: ['s3:GetObject', 's3:ListBucket'],
    Resource: ['arn:aws:s3:::their-state', 'arn:aws:s3:::their-state/*'],
  };
  await putRolePolicy(moto, 'read-state', reading, credentials.accessKeyId);
  await putObjects(moto, 'their-state', { 'env:/prod/branch': scenario.state }, credentials);
}

async function createNetwork() {
  const { vpc } = await moto.query('ec2', { Action: 'CreateVpc', CidrBlock: '10.0.0.0/16' });
  const { subnet } = await moto.query('ec2', { Action: 'CreateSubnet', VpcId: vpc.vpcId, CidrBlock: '10.0.1.0/24' });
  return { vpc: vpc.vpcId, subnets: [subnet.subnetId] };
}

function receiveDigest({ body }) {
  const { Type, Subject, Message } = JSON.parse(body);
  if (Type === 'Notification') digests.push(`${Subject}\n${Message}`);
  return {};
}

beforeAll(async () => {
  moto = await startMoto();
  s3 = new S3Client(moto.settings);
  folder = await mkdtemp(join(tmpdir(), 'driftwall-aws-'));
  servers = await Promise.all(
    [
      (request) => managers.shop(request),
      (request) => managers.branch(request),
      receiveDigest,
      () => ({}),
      () => ({}),
    ].map(serve),
  );
  const [shop, branch, subscriber, slack, teamSubscriber] = servers;

  await putObjects(moto, 'tf-state', { 'shop/terraform.tfstate': scenario.state, 'payroll/terraform.tfstate': {} });
  await createOtherAccount();
  const login = { kind: 'nsx-v', credentials: { secret: await putSecret(moto, 'nsx', scenario.credentials) } };
  const config = {
    targets: [
      { name: 'shop', ...login, url: shop.url, states: 's3://tf-state/shop/**' },
      { name: 'branch', ...login, url: branch.url, states: [{ uri: 's3://their-state/**', role: OTHER_ROLE }] },
    ],
    waivers: 'waivers.yaml',
    network: await createNetwork(),
    onStateWrite: { settleSeconds: 3 },
    notify: { slack: { secret: await putSecret(moto, 'slack', slack.url) } },
    teams: [{ name: 'shop', states: SHOP_STATE, notify: { email: 'shop@example.com' } }],
  };
  await writeFile(join(folder, 'driftwall.yaml'), stringify(config));
  await writeFile(
    join(folder, 'waivers.yaml'),
    stringify({ waivers: [{ kind: 'policy', reason: 'Known', expires: '2099-01-01' }] }),
  );
  stack = await deploy(moto, folder, PROJECT);
  // moto skips a template's subscriptions.
  const teamTopic = stack.topic.replace(/[^:]+$/, teamTopicName('driftwall', 'shop'));
  for (const [TopicArn, { url }] of [
    [stack.topic, subscriber],
    [teamTopic, teamSubscriber],
  ]) {
    await new SNSClient(moto.settings).send(new SubscribeCommand({ TopicArn, Protocol: 'http', Endpoint: url }));
  }
});

afterAll(async () => {
  await Promise.all([moto, ...(servers ?? [])].map((each) => each?.close()));
  if (folder) await rm(folder, { recursive: true, force: true });
});

async function invoke(...args) {
  const { code, stdout, stderr } = await moto.withPermissions(() =>
    driftwall(moto, 'invoke', '--format', 'json', ...args),
  );
  expect(stderr).toBe('');
  return { code, report: JSON.parse(stdout) };
}

async function storedReport(id) {
  const { Body } = await s3.send(new GetObjectCommand({ Bucket: stack.bucket, Key: `reports/runs/${id}/report.json` }));
  return JSON.parse(await Body.transformToString());
}

async function finished(id) {
  const command = new DescribeExecutionCommand({ executionArn: executionArn(stack, id) });
  const status = async () => (await new SFNClient(moto.settings).send(command)).status;
  await vi.waitUntil(async () => (await status()) !== 'RUNNING', PATIENCE);
  expect(await status()).toBe('SUCCEEDED');
  return storedReport(id);
}

// One story: each test starts from what the last left behind.
describe('the deployed stack', () => {
  it('has a template that cfn-lint accepts, with no secret in it', async () => {
    const lint = [
      '-c',
      'from cfnlint.runner import main; main()',
      '--ignore-checks',
      'W3005',
      '--',
      stack.templateFile,
    ];
    expect(await runProgram(moto.python, lint, { env: moto.env })).toMatchObject({ code: 0, stdout: '' });
    expect(await readFile(stack.templateFile, 'utf8')).not.toContain(scenario.credentials.password);
  });

  it('passes a clean estate, whose states are in two accounts, and sends nothing', async () => {
    const { code, report } = await invoke();
    expect(report).toMatchObject({ status: 'clean', problems: [] });
    expect(report.targets.map(({ checked }) => checked > 0)).toEqual([true, true]);
    expect([code, digests]).toEqual([0, []]);
  });

  it('finds drift, stores the report and sends one digest', async () => {
    managers.shop = scenario.start(true).simulator;
    const { code, report } = await invoke();
    expect(code).toBe(2);
    expect(new Set(driftIn(report).map(({ target, kind, history }) => `${target} ${kind} ${history}`))).toEqual(
      new Set(['shop missing new', 'shop changed new', 'shop unmanaged new']),
    );
    expect(await storedReport(report.run.id)).toEqual(report);
    expect(digests).toEqual([expect.stringContaining('office-to-db')]);
  });

  it("knows that drift on the next night, given the schedule's input, and stays quiet", async () => {
    const { Resources } = JSON.parse(await readFile(stack.templateFile, 'utf8'));
    const { Input } = Object.values(Resources).find(({ Type }) => Type === 'AWS::Scheduler::Schedule').Properties
      .Target;
    await new SFNClient(moto.settings).send(
      new StartExecutionCommand({ stateMachineArn: stack.stateMachine, name: 'night', input: Input }),
    );
    const report = await finished('night');
    expect(new Set(driftIn(report).map(({ history }) => history))).toEqual(new Set(['ongoing']));
    expect(digests).toHaveLength(1);
  });

  it('fails only the gate of the team whose state has drifted', async () => {
    expect((await invoke('--state', SHOP_STATE)).code).toBe(2);
    expect((await invoke('--state', 's3://their-state/env:/prod/branch')).code).toBe(0);
    expect(digests).toHaveLength(1);
  });

  it('fails a gate whose state no target reads', async () => {
    const { code, report } = await invoke('--state', 's3://tf-state/shpo/terraform.tfstate');
    expect([code, report.status, report.targets]).toEqual([1, 'incomplete', []]);
  });

  it('denies the scanner a state outside its prefix, and any write to state', async () => {
    const scanner = new S3Client({ ...moto.settings, credentials: await assumeRole(moto, stack.roles.scan) });
    const outcome = (Command, Key) =>
      scanner.send(new Command({ Bucket: 'tf-state', Key, Body: '{}' })).then(
        () => 'allowed',
        ({ name }) => name,
      );
    const outcomes = await moto.withPermissions(async () => [
      await outcome(GetObjectCommand, 'shop/terraform.tfstate'),
      await outcome(GetObjectCommand, 'payroll/terraform.tfstate'),
      await outcome(PutObjectCommand, 'shop/terraform.tfstate'),
    ]);
    expect(outcomes).toEqual(['allowed', 'AccessDenied', 'AccessDenied']);
  });

  it('reports a target whose function is killed as a problem, and still checks the other', async () => {
    const healthy = managers.branch;
    managers.branch = () => {
      for (const { child, event } of stack.running) if (JSON.parse(event).target === 'branch') child.kill('SIGKILL');
      return { status: 503 };
    };
    const { code, report } = await invoke();
    managers.branch = healthy;
    expect(code).toBe(1);
    expect(report.problems).toEqual([{ target: 'branch', message: expect.stringContaining('ran out of memory') }]);
    expect(driftIn(report)).not.toEqual([]);
    expect(digests.slice(1)).toEqual([expect.stringContaining('ran out of memory')]);
  });

  it('makes one run of a burst of state writes, once the lock is gone, and sends its news', async () => {
    const lock = { Bucket: 'tf-state', Key: 'shop/terraform.tfstate.tflock' };
    await s3.send(new PutObjectCommand({ ...lock, Body: '{"ID":"apply"}' }));
    const event = {
      source: 'aws.s3',
      'detail-type': 'Object Created',
      detail: { bucket: { name: 'tf-state' }, object: { key: 'shop/terraform.tfstate' } },
    };
    const write = async () => {
      const call = new InvokeCommand({ FunctionName: stack.names['state-written'], Payload: JSON.stringify(event) });
      return JSON.parse((await new LambdaClient(moto.settings).send(call)).Payload.transformToString()).id;
    };
    const waitsForLock = () => stack.logs.some((line) => line.includes('Waiting for a lock'));
    const [first, second] = await moto.withPermissions(async () => {
      const ids = [await write(), await write()];
      await vi.waitUntil(waitsForLock, PATIENCE);
      return ids;
    });
    expect(second).toBe(first);

    managers.shop = scenario.start(false).simulator;
    await s3.send(new DeleteObjectCommand(lock));
    await moto.withPermissions(() =>
      vi.waitUntil(() => stack.logs.some((line) => line.includes(first) && line.includes('Run finished')), PATIENCE),
    );
    const report = await finished(first);
    expect(report).toMatchObject({ status: 'clean', run: { narrowedTo: { targets: ['shop'] } } });
    expect(report.resolved.map(({ title }) => title)).toContainEqual(expect.stringContaining('office-to-db'));
    expect(digests.slice(2)).toEqual([expect.stringMatching(/resolved/i)]);
  });

  it("has told the team's own topic of the drift in its state", () => {
    const messages = servers[4].requests.map(({ body }) => JSON.parse(body).Message);
    expect(messages).toContainEqual(expect.stringMatching(/^driftwall for shop: .*office-to-db/s));
  });

  it('passes an alarm on to Slack', async () => {
    const { Resources } = JSON.parse(await readFile(stack.templateFile, 'utf8'));
    const [id, { Properties }] = Object.entries(Resources).find(([name]) => name.includes('RunOverdue'));
    const alarmData = {
      alarmName: `driftwall-${id}-x7Yz`,
      configuration: { description: Properties.AlarmDescription },
    };
    const Payload = JSON.stringify({ time: new Date().toISOString(), alarmData });
    await new LambdaClient(moto.settings).send(new InvokeCommand({ FunctionName: stack.names.alarm, Payload }));
    expect(servers[3].requests.at(-1).body).toMatch(/a run is overdue.*last 26 hours/);
  });

  it('has logged only JSON that names its run, and no password', () => {
    expect(stack.logs.filter((line) => !JSON.parse(line).runId)).toEqual([]);
    expect(stack.logs.filter((line) => JSON.parse(line).WholeRuns)).toHaveLength(4);
    expect([...stack.logs, ...digests].join()).not.toContain(scenario.credentials.password);
  });
});
