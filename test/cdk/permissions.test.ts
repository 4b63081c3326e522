import { describe, expect, it } from 'vitest';
import { spell, synth, target } from './support.ts';

const ROLE = 'arn:aws:iam::222222222222:role/read-state';
const key = (name) => `arn:aws:kms:eu-west-2:111111111111:key/${name}`;
const named = (name) => `arn:aws:secretsmanager:REGION:ACCOUNT:secret:${name}-??????`;
const outside = (arns) => arns.filter((arn) => !arn.includes('<Bucket>'));

const EVERYTHING = {
  targets: [
    target({
      credentials: { secret: 'nsx/prod', kmsKey: key('login') },
      states: [
        's3://tf-state/network/**/*.tfstate',
        {
          uri: 's3://tf-state/one.tfstate',
          kmsKey: key('state'),
          lockTable: 'locks',
          region: 'eu-west-2',
          passphrase: { secret: 'tofu' },
        },
        { uri: 's3://theirs/**', role: ROLE, kmsKey: key('theirs'), lockTable: 'their-locks' },
      ],
    }),
    target({ name: 'eks', kind: 'kubernetes', credentials: undefined, eks: { cluster: 'main', role: `${ROLE}-eks` } }),
  ],
  waivers: 's3://policy/waivers.yaml',
  reports: 's3://archive/prod',
  notify: { slack: { secret: 'slack', kmsKey: key('chat') }, sns: 'arn:aws:sns:eu-west-2:111111111111:noc' },
  stack: { kmsKeys: key('archive') },
  onStateWrite: true,
};

describe('permissions', () => {
  it('gives the scanner the configured states, secrets, keys, tables and roles, and nothing else', async () => {
    const { allowed, statementsOf } = await synth(EVERYTHING);
    expect(outside(allowed('scan', 's3:GetObject'))).toEqual([
      'arn:aws:s3:::archive/prod/firewalls/*',
      'arn:aws:s3:::archive/prod/history.json',
      'arn:aws:s3:::policy/waivers.yaml',
      'arn:aws:s3:::tf-state/network/*',
      'arn:aws:s3:::tf-state/one.tfstate',
      'arn:aws:s3:::tf-state/one.tfstate.tflock',
    ]);
    expect(allowed('scan', 's3:PutObject')).toEqual(['arn:aws:s3:::<Bucket>/work/scans/*']);
    expect(allowed('scan', 'secretsmanager:GetSecretValue')).toEqual([named('nsx/prod'), named('tofu')]);
    expect(allowed('scan', 'kms:Decrypt')).toEqual([key('archive'), key('login'), key('state')]);
    expect(allowed('scan', 'sts:AssumeRole')).toEqual([ROLE, `${ROLE}-eks`]);
    expect(allowed('scan', 'dynamodb:BatchGetItem')).toEqual(['arn:aws:dynamodb:eu-west-2:ACCOUNT:table/locks']);
    const listing = statementsOf('scan').find(
      ({ Resource }) => spell([Resource].flat()[0]) === 'arn:aws:s3:::tf-state',
    );
    expect(listing.Condition).toEqual({ StringLike: { 's3:prefix': ['network/*', 'one.tfstate*'] } });
  });

  it('gives the reporter the reports and the channels, and no state or login', async () => {
    const { allowed } = await synth(EVERYTHING);
    expect(outside(allowed('report', 's3:GetObject'))).toEqual([
      'arn:aws:s3:::archive/prod/*',
      'arn:aws:s3:::policy/waivers.yaml',
    ]);
    expect(outside(allowed('report', 's3:PutObject'))).toEqual(['arn:aws:s3:::archive/prod/*']);
    expect(allowed('report', 'secretsmanager:GetSecretValue')).toEqual([named('slack')]);
    expect(allowed('report', 'sns:Publish')).toEqual(['<Topic>', EVERYTHING.notify.sns]);
    expect(allowed('report', 'kms:Decrypt')).toEqual([key('archive'), key('chat')]);
  });

  it("lets the planner use a lock table's key, and readers read the reports and nothing else", async () => {
    const { allowed, all } = await synth(EVERYTHING);
    expect(allowed('plan', 'kms:Decrypt')).toEqual([key('archive'), key('state')]);
    const [{ Properties }] = all('AWS::IAM::ManagedPolicy').filter((policy) => !policy.Properties.Roles);
    expect(Properties.PolicyDocument.Statement.map(({ Action, Resource }) => `${Action} ${spell(Resource)}`)).toEqual([
      's3:GetObject arn:aws:s3:::archive/prod/*',
      's3:ListBucket arn:aws:s3:::archive',
      's3:GetBucketLocation arn:aws:s3:::archive',
      `kms:Decrypt ${key('archive')}`,
    ]);
  });

  it('gives a target that names no secret the one under the prefix', async () => {
    const targets = [target(), target({ name: 'lab', credentials: { env: { token: 'TOKEN' } } })];
    const { allowed } = await synth({ targets, secretPrefix: 'drift/' });
    expect(allowed('scan', 'secretsmanager:GetSecretValue')).toEqual([named('drift/lab'), named('nsx/prod')]);
  });

  it('lets no other function read a state or a secret, and none delete or use a wildcard', async () => {
    const { allowed, statementsOf, all } = await synth(EVERYTHING);
    for (const entry of ['plan', 'gate', 'state-written']) {
      expect(outside(allowed(entry, 's3:GetObject'))).toEqual([]);
      expect(allowed(entry, 'secretsmanager:GetSecretValue')).toEqual([]);
    }
    const statements = ['plan', 'scan', 'report', 'gate', 'state-written'].flatMap(statementsOf);
    expect(statements.flatMap(({ Action }) => Action).filter((action) => /\*|Delete/.test(action))).toEqual([]);
    expect(statements.flatMap(({ Resource }) => Resource)).not.toContain('*');
    expect(all('AWS::IAM::Role').flatMap(({ Properties }) => Properties.ManagedPolicyArns ?? [])).toEqual([]);
    expect(allowed('gate', 'states:StartExecution')).toEqual(['<WorkflowStateMachine>']);
    expect(allowed('gate', 'states:DescribeExecution')).toEqual([
      'arn:aws:states:REGION:ACCOUNT:execution:<WorkflowStateMachine>:*',
    ]);
  });

  it.each([
    [
      'a whole ARN',
      'arn:aws:secretsmanager:eu-west-2:111111111111:secret:nsx-Ab12Cd',
      'arn:aws:secretsmanager:eu-west-2:111111111111:secret:nsx-Ab12Cd',
    ],
    [
      'an ARN without its suffix',
      'arn:aws:secretsmanager:eu-west-2:111111111111:secret:nsx',
      'arn:aws:secretsmanager:eu-west-2:111111111111:secret:nsx-??????',
    ],
  ])('grants a secret that is named by %s', async (_, secret, arn) => {
    const { allowed } = await synth({ targets: [target({ credentials: { secret } })] });
    expect(allowed('scan', 'secretsmanager:GetSecretValue')).toEqual([arn]);
  });

  it("keeps 200 targets with their own secrets and prefixes within IAM's limits", async () => {
    const targets = Array.from({ length: 200 }, (_, site) =>
      target({
        name: `site-${site}`,
        credentials: { secret: `driftwall/site-${site}` },
        states: `s3://terraform-state/site-${site}/**`,
      }),
    );
    const { allowed, policiesOf } = await synth({ targets });
    expect(allowed('scan', 'secretsmanager:GetSecretValue')).toHaveLength(200);
    const policies = policiesOf('scan');
    expect(policies.length).toBeLessThanOrEqual(11);
    for (const { Type, Properties } of policies) {
      const resolve = (_, value) =>
        value?.['Fn::Join'] ? spell(value).replace('REGION:ACCOUNT', 'ap-southeast-2:111111111111') : value;
      expect(JSON.stringify(Properties.PolicyDocument, resolve).length).toBeLessThan(
        Type === 'AWS::IAM::Policy' ? 10_240 : 6_144,
      );
    }
  });
});
