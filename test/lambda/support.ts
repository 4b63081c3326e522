import { gunzipSync } from 'node:zlib';
import { onTestFinished, vi } from 'vitest';
import { configSchema } from '../../lib/config/schema.ts';
import { alarmEventSchema, passOnAlarm } from '../../lib/lambda/alarm.ts';
import { noteStateWrite, stateWrittenSchema } from '../../lib/lambda/bursts.ts';
import { gate } from '../../lib/lambda/gate.ts';
import { handlerOf } from '../../lib/lambda/handler.ts';
import { SHIPPED_CONFIG } from '../../lib/lambda/layout.ts';
import { plan, planEventSchema } from '../../lib/lambda/plan.ts';
import { callSchema } from '../../lib/lambda/protocol.ts';
import { report, reportEventSchema } from '../../lib/lambda/report.ts';
import { scan, scanEventSchema } from '../../lib/lambda/scan.ts';
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { folderWith, serving } from '../support/check.ts';
import { fakeS3 } from '../support/fake-s3.ts';
import { subscriptionsReply } from '../support/sns.ts';

const json = (value, status = 200, headers = {}) => ({ status, headers, body: JSON.stringify(value) });

export const lambdaWith = (milliseconds) => ({ getRemainingTimeInMillis: () => milliseconds });

/**
 * The stack's handlers in this process, with S3 and the other services on loopback. It has two NSX-V targets: `east`
 * has drifted and `west` has not. `aws.fault` breaks requests as the fake S3's does. A run starts only with `aws.run`.
 */
export async function deployed({
  config = {},
  simulator = scenario.start(true).simulator,
  state = scenario.state,
} = {}) {
  const [east, west] = await Promise.all([serving(simulator), serving(scenario.start(false).simulator)]);
  const targets = Object.entries({ east, west }).map(([name, { url }]) => ({
    name,
    kind: 'nsx-v',
    url,
    credentials: { secret: 'nsx' },
    states: `s3://states/${name}/**`,
  }));
  const shipped = { ...configSchema.parse({ targets, ...config }), folder: '.' };
  const variables = {
    LAMBDA_TASK_ROOT: await folderWith({ [SHIPPED_CONFIG]: shipped }),
    DRIFTWALL_BUCKET: 'own',
    DRIFTWALL_TOPIC: 'arn:aws:sns:us-east-1:123456789012:digests',
    DRIFTWALL_STATE_MACHINE: 'arn:aws:states:us-east-1:123456789012:stateMachine:runs',
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const logs = [];
  const stdout = vi.spyOn(process.stdout, 'write').mockImplementation((line) => logs.push(JSON.parse(line)) > 0);
  onTestFinished(() => {
    stdout.mockRestore();
    vi.unstubAllEnvs();
  });

  const handlers = {
    plan: handlerOf(planEventSchema, plan),
    scan: handlerOf(scanEventSchema, scan),
    report: handlerOf(reportEventSchema, report),
    gate: handlerOf(callSchema, gate),
    alarm: handlerOf(alarmEventSchema, passOnAlarm),
    stateWritten: handlerOf(stateWrittenSchema, noteStateWrite),
  };
  const aws = {
    logs,
    targets,
    secrets: { nsx: JSON.stringify(scenario.credentials) },
    digests: [],
    /** The name of the topic of each digest. */
    topicsTold: [],
    /** By name: `{ status, input }`. */
    executions: new Map(),
    fault: undefined,
    /** Called when an execution starts. */
    onStart: undefined,
    call: (name, event, lambda = lambdaWith(60_000)) => handlers[name](event, lambda),
    storedReport: (id) => JSON.parse(aws.s3.text(`own/reports/runs/${id}/report.json`)),
    /** Every object of the stack's bucket, unzipped. */
    storedText: () =>
      [...aws.s3.objects]
        .filter(([path]) => path.startsWith('own/'))
        .map(([path, { body }]) => (path.endsWith('.gz') ? gunzipSync(body) : body))
        .join('\n'),
    /** Takes the steps in the state machine's order. */
    async run(id) {
      const execution = aws.executions.get(id) ?? { input: '{}' };
      const { targets: names } = await aws.call('plan', { id, input: JSON.parse(execution.input) });
      const scanOne = (target) => aws.call('scan', { id, target }).catch(({ name }) => ({ target, error: name }));
      await aws.call('report', { id, scans: await Promise.all(names.map(scanOne)) });
      execution.status = 'SUCCEEDED';
      return aws.storedReport(id);
    },
  };
  aws.s3 = await fakeS3({
    buckets: ['own'],
    objects: { 'states/east/main.tfstate': state, 'states/west/main.tfstate': scenario.state },
    fault: async (request, proceed) =>
      (await aws.fault?.(request, () => answer(aws, request))) ?? (await answer(aws, request)) ?? proceed(),
  });
  return aws;
}

function answer(aws, request) {
  const isInvoke = request.url.pathname === '/2015-03-31/functions/driftwall-invoke/invocations';
  return SERVICES[isInvoke ? 'Invoke' : request.operation]?.(aws, request.body.toString());
}

const SERVICES = {
  GetSecretValue: (aws, body) => json({ SecretString: aws.secrets[JSON.parse(body).SecretId] }),

  ListSubscriptionsByTopic: (_, body) => subscriptionsReply(['arn:aws:sns:us-east-1:123456789012:digests:1'], body),

  Publish(aws, body) {
    aws.digests.push(new URLSearchParams(body).get('Message'));
    aws.topicsTold.push(new URLSearchParams(body).get('TopicArn').split(':')[5]);
    return { body: '<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>' };
  },

  StartExecution(aws, body) {
    const { name, input } = JSON.parse(body);
    const earlier = aws.executions.get(name);
    if (earlier && (earlier.status !== 'RUNNING' || earlier.input !== input)) {
      return json({ __type: 'ExecutionAlreadyExists' }, 400);
    }
    if (!earlier) {
      aws.executions.set(name, { status: 'RUNNING', input });
      aws.onStart?.(name);
    }
    return json({});
  },

  DescribeExecution(aws, body) {
    const [, name] = /:execution:runs:(.+)/.exec(JSON.parse(body).executionArn);
    return aws.executions.has(name) ? json(aws.executions.get(name)) : json({ __type: 'ExecutionDoesNotExist' }, 400);
  },

  // With so little time, the function asks about the run once and answers.
  Invoke: (aws, body) =>
    aws
      .call('gate', JSON.parse(body), lambdaWith(1000))
      .then(json, ({ name, message }) => crash({ errorType: name, errorMessage: message })),
};

export function crash(payload) {
  return json(payload, 200, { 'X-Amz-Function-Error': 'Unhandled' });
}
