import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { CreateStateMachineCommand, DescribeStateMachineCommand, SFNClient } from '@aws-sdk/client-sfn';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { runProgram } from '../../support/program.ts';
import { ACCOUNT, REGION } from './moto.ts';
import { PROJECT } from './tools.ts';

const STACK = 'driftwall';
const SYNC_PAYLOAD_BYTES = 6 * 2 ** 20;
const bootstrapped = new WeakSet();

export function executionArn({ stateMachine }, runId) {
  return `${stateMachine.replace(':stateMachine:', ':execution:')}:${runId}`;
}

export async function assumeRole(moto, RoleArn) {
  const sts = new STSClient(moto.settings);
  const { Credentials } = await sts.send(new AssumeRoleCommand({ RoleArn, RoleSessionName: 'test' }));
  const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = Credentials;
  return { accessKeyId, secretAccessKey, sessionToken };
}

export async function putObjects(moto, Bucket, objects, credentials = moto.settings.credentials) {
  const s3 = new S3Client({ ...moto.settings, credentials });
  await s3.send(new CreateBucketCommand({ Bucket }));
  for (const [Key, value] of Object.entries(objects)) {
    await s3.send(new PutObjectCommand({ Bucket, Key, Body: JSON.stringify(value) }));
  }
}

/** Gives the secret's ARN. moto fails on the grant for a secret that is known only by name. */
export async function putSecret(moto, Name, value) {
  const SecretString = typeof value === 'string' ? value : JSON.stringify(value);
  const secrets = new SecretsManagerClient(moto.settings);
  return (await secrets.send(new CreateSecretCommand({ Name, SecretString }))).ARN;
}

/** The built command line, in a folder with no configuration. */
export function driftwall(moto, ...args) {
  return runProgram(join(PROJECT, 'dist/bin/driftwall.js'), args, { env: moto.env, cwd: import.meta.dirname });
}

export function putRolePolicy(moto, RoleName, statement, accessKeyId) {
  const PolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...statement }] });
  return moto.query('iam', { Action: 'PutRolePolicy', RoleName, PolicyName: 'test', PolicyDocument }, accessKeyId);
}

/** The real CDK command line, in a project's folder. Where that has none yet, ours stands in for the one `npx` fetches. */
export async function cdk(moto, cwd, ...args) {
  const isInstalled = existsSync(join(cwd, 'node_modules/.bin/cdk'));
  const [file, ...first] = isInstalled ? ['npx', '--no', '--', 'cdk'] : [join(PROJECT, 'node_modules/.bin/cdk')];
  const npm = Object.entries(process.env).filter(([name]) =>
    /^(?:HOME|NODE_EXTRA_CA_CERTS|npm_config_(?:registry|cache))$/i.test(name),
  );
  const env = {
    ...moto.env,
    ...Object.fromEntries(npm),
    CDK_HOME: join(tmpdir(), 'driftwall-cdk'),
    npm_config_update_notifier: 'false',
  };
  return runProgram(file, [...first, ...args], { cwd, env });
}

/** Deploys the `driftwall.yaml` in `folder` with the app in `project`, and makes its functions and runs work. */
export async function deploy(moto, folder, project = folder) {
  const output = join(folder, 'cdk.out');
  const options =
    project === folder ? [] : ['--context', `config=${join(folder, 'driftwall.yaml')}`, '--output', output];
  for (const command of [
    ...(bootstrapped.has(moto) ? [] : [['bootstrap', `aws://${ACCOUNT}/${REGION}`]]),
    ['deploy', '--require-approval', 'never'],
  ]) {
    const { code, stderr } = await cdk(moto, project, ...command, ...options);
    if (code !== 0) throw new Error(`cdk ${command[0]} failed:\n${stderr}`);
  }
  bootstrapped.add(moto);

  const templateFile = join(output, `${STACK}.template.json`);
  const { Resources, Outputs } = JSON.parse(await readFile(templateFile, 'utf8'));
  const described = await moto.query('cloudformation', { Action: 'DescribeStackResources', StackName: STACK });
  const ids = new Map(described.StackResources.member.map((one) => [one.LogicalResourceId, one.PhysicalResourceId]));
  const ofType = (type) => Object.entries(Resources).filter(([, { Type }]) => Type === type);
  const only = (type) => ids.get(ofType(type)[0][0]);

  const stack = {
    templateFile,
    /** Their names. moto gives a stack from a change set no values for them. */
    outputs: Object.keys(Outputs).sort(),
    bucket: only('AWS::S3::Bucket'),
    topic: ids.get(Outputs.Topic.Value.Ref),
    stateMachine: only('AWS::StepFunctions::StateMachine'),
    /** Each function's name and role, by its file in `functions/`. */
    names: {},
    roles: {},
    /** Every invocation's process while it runs. */
    running: new Set(),
    /** All that the functions have printed. */
    logs: [],
  };
  for (const [id, resource] of ofType('AWS::Lambda::Function')) {
    const [entry] = resource.Properties.Handler.split('.');
    const role = ids.get(resource.Properties.Role['Fn::GetAtt'][0]);
    // moto's IAM is right about S3 alone, so all else is allowed here and asserted on the template.
    await putRolePolicy(moto, role, { NotAction: 's3:*', Resource: '*' });
    stack.names[entry] = ids.get(id);
    stack.roles[entry] = `arn:aws:iam::${ACCOUNT}:role/${role}`;
    const env = environmentOf(moto, resource, await assumeRole(moto, stack.roles[entry]), ids, output);
    moto.functions.set(ids.get(id), (event) => invoke(stack, resource.Properties, env, event));
  }
  await makeExecutable(moto, stack.stateMachine);
  return stack;
}

function environmentOf(moto, { Properties, Metadata }, credentials, ids, output) {
  const variables = Object.entries(Properties.Environment.Variables);
  return {
    ...moto.env,
    ...Object.fromEntries(variables.map(([name, value]) => [name, ids.get(value.Ref) ?? value])),
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: credentials.sessionToken,
    LAMBDA_TASK_ROOT: join(output, Metadata['aws:asset:path']),
  };
}

async function invoke(stack, { Handler, Timeout }, env, event) {
  const runtime = join(import.meta.dirname, 'moto-lambda.mjs');
  const child = spawn(process.execPath, [runtime, Handler, Timeout], { env, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
  const invocation = { child, event };
  stack.running.add(invocation);
  child.stdin.end(event);
  const [stdout, stderr, answer] = await Promise.all(child.stdio.slice(1).map((stream) => text(stream)));
  stack.running.delete(invocation);
  stack.logs.push(...`${stdout}${stderr}`.split('\n').filter(Boolean));

  const failure = (errorType) => ({ failed: true, payload: JSON.stringify({ errorType, errorMessage: errorType }) });
  if (!answer) return failure('Runtime.OutOfMemory');
  if (answer.length > SYNC_PAYLOAD_BYTES) return failure('Function.ResponseSizeTooLarge');
  const { failed, value = null } = JSON.parse(answer);
  return { failed, payload: JSON.stringify(value) };
}

/** CloudFormation puts a state machine where moto never runs it. Made again under the same name, it keeps its ARN. */
async function makeExecutable(moto, stateMachineArn) {
  const sfn = new SFNClient(moto.settings);
  await moto.runStateMachines(false);
  const { name, roleArn, definition } = await sfn.send(new DescribeStateMachineCommand({ stateMachineArn }));
  await moto.runStateMachines(true);
  await sfn.send(new CreateStateMachineCommand({ name, roleArn, definition }));
}
