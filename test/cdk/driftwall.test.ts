import { SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2';
import { describe, expect, it } from 'vitest';
import { teamTopicName } from '../../lib/lambda/layout.ts';
import { spell, synth, target } from './support.ts';

const NETWORK = { vpc: 'vpc-0a1b2c3d', subnets: ['subnet-0a1b2c31', 'subnet-0a1b2c32'] };
const TEAM = { name: 'Pay & Go', tags: 'owner|pay', notify: { email: 'pay@example.com', teams: { secret: 'pay' } } };

function importedVpc(stack) {
  const attributes = { vpcId: 'vpc-0a1b2c3d', availabilityZones: ['a'], isolatedSubnetIds: ['subnet-0a1b2c33'] };
  return {
    vpc: Vpc.fromVpcAttributes(stack, 'Vpc', attributes),
    vpcSubnets: { subnetType: SubnetType.PRIVATE_ISOLATED },
  };
}

describe('the construct', () => {
  it('passes cdk-nag with every feature on, and needs no custom resource', async () => {
    const { resources } = await synth({
      network: NETWORK,
      onStateWrite: true,
      notify: { email: 'noc@example.com', slack: { secret: 'slack' } },
      teams: [TEAM],
      stack: { notifyFromNetwork: true },
    });
    expect(Object.values(resources).filter(({ Type }) => /Custom/.test(Type))).toEqual([]);
  });

  it('keeps a private, encrypted, versioned bucket after the stack, and expires only firewalls and work files', async () => {
    const [bucket] = (await synth({ keepDays: 90 })).all('AWS::S3::Bucket');
    expect(bucket).toMatchObject({
      DeletionPolicy: 'Retain',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        VersioningConfiguration: { Status: 'Enabled' },
        BucketEncryption: {
          ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' } }],
        },
        PublicAccessBlockConfiguration: {
          BlockPublicAcls: true,
          BlockPublicPolicy: true,
          IgnorePublicAcls: true,
          RestrictPublicBuckets: true,
        },
      },
    });
    const expiring = bucket.Properties.LifecycleConfiguration.Rules.filter((rule) => rule.ExpirationInDays);
    expect(expiring.map((rule) => [rule.Prefix, rule.ExpirationInDays])).toEqual([
      ['work/', 7],
      ['reports/firewalls/', 90],
    ]);
  });

  it.each([
    [undefined, 'cron(0 2 * * ? *)', 'UTC', 26],
    [{ at: '7:30', timeZone: 'europe/london' }, 'cron(30 7 * * ? *)', 'Europe/London', 26],
    [{ at: '22:05', everyHours: 8 }, 'cron(5 6,14,22 * * ? *)', 'UTC', 10],
  ])('runs on the schedule %j, and alarms when a whole run is overdue', async (schedule, cron, zone, hours) => {
    const { all } = await synth({ schedule });
    const [{ Properties }] = all('AWS::Scheduler::Schedule');
    expect(Properties).toMatchObject({
      ScheduleExpression: cron,
      ScheduleExpressionTimezone: zone,
      Target: { Input: '{}' },
    });
    expect(spell(Properties.Target.Arn)).toBe('<WorkflowStateMachine>');
    expect(all('AWS::CloudWatch::Alarm').find((alarm) => alarm.Properties.MetricName).Properties).toMatchObject({
      Namespace: 'driftwall',
      MetricName: 'WholeRuns',
      Dimensions: [{ Name: 'Stack', Value: 'driftwall' }],
      Period: 3600,
      EvaluationPeriods: hours,
      TreatMissingData: 'breaching',
    });
  });

  it('sends every alarm to the topic, lets them publish there, and subscribes each address once', async () => {
    const { all } = await synth({ notify: { email: ['a@example.com', 'b@example.com', 'a@example.com'] } });
    const alarms = all('AWS::CloudWatch::Alarm').map(({ Properties }) => Properties);
    expect(alarms.map(({ AlarmActions }) => AlarmActions.map(spell))).toEqual(Array(3).fill(['<Topic>']));
    expect(alarms[0].Metrics.flatMap(({ MetricStat }) => MetricStat?.Metric.MetricName ?? [])).toEqual([
      'ExecutionsFailed',
      'ExecutionsTimedOut',
      'ExecutionsAborted',
    ]);
    expect(all('AWS::SNS::TopicPolicy')[0].Properties.PolicyDocument.Statement).toContainEqual(
      expect.objectContaining({ Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' } }),
    );
    expect(all('AWS::SNS::Subscription').map(({ Properties }) => Properties.Endpoint)).toEqual([
      'a@example.com',
      'b@example.com',
    ]);
  });

  it('has a function pass each alarm on to the other channels, and gives a team a topic and its secrets', async () => {
    const { all, allowed, warnings } = await synth({ notify: { slack: { secret: 'slack' } }, teams: [TEAM] });
    const alarms = all('AWS::CloudWatch::Alarm').map(({ Properties }) => Properties);
    expect(alarms.map(({ AlarmActions }) => AlarmActions.map(spell))).toEqual(
      Array(3).fill(['<Topic>', '<HeraldFunction>']),
    );
    expect(alarms[2]).toMatchObject({ MetricName: 'FailedDeliveries', Threshold: 1, TreatMissingData: 'notBreaching' });
    expect(all('AWS::Lambda::Permission').map(({ Properties }) => Properties.Principal)).toEqual([
      'lambda.alarms.cloudwatch.amazonaws.com',
    ]);
    expect(all('AWS::SNS::Topic')[0].Properties.TopicName).toBe(teamTopicName('driftwall', TEAM.name));
    const [{ Properties: subscription }] = all('AWS::SNS::Subscription');
    expect(subscription.Endpoint).toBe('pay@example.com');
    for (const entry of ['report', 'alarm']) {
      expect(allowed(entry, 'sns:Publish')).toContain(spell(subscription.TopicArn));
      expect(allowed(entry, 'secretsmanager:GetSecretValue').join()).toMatch(/secret:pay-.*secret:slack-/);
    }
    expect(allowed('report', 'sns:ListSubscriptionsByTopic')).toEqual(allowed('report', 'sns:Publish'));
    expect(allowed('alarm', 's3:GetObject')).toEqual([]);
    expect(warnings()).toEqual([]);
  });

  it('warns when nobody would hear an alarm, and of more memory than a new account allows', async () => {
    const { warnings } = await synth({ stack: { memory: 3072 } });
    expect(warnings()).toEqual([
      expect.stringContaining('Nobody would hear an alarm'),
      expect.stringContaining('3008'),
    ]);
  });

  it("keeps the state machine's log group out of the account's log policy", async () => {
    const named = (await synth()).all('AWS::Logs::LogGroup').flatMap(({ Properties }) => Properties.LogGroupName ?? []);
    expect(named).toMatchObject([{ 'Fn::Join': ['', ['/aws/vendedlogs/states/driftwall-', expect.anything()]] }]);
  });

  it('catches any failure of a scan, and retries a function that Lambda throttles', async () => {
    const [stateMachine] = (await synth({ stack: { concurrency: 3 } })).all('AWS::StepFunctions::StateMachine');
    const map = JSON.parse(spell(stateMachine.Properties.DefinitionString)).States['Scan targets'];
    expect(map).toMatchObject({ MaxConcurrency: 3, ItemProcessor: { ProcessorConfig: { Mode: 'INLINE' } } });
    const { Catch, Retry } = map.ItemProcessor.States.Scan;
    expect(Catch).toMatchObject([{ ErrorEquals: ['States.ALL'], Next: 'Give up' }]);
    expect(Retry[0].ErrorEquals).toContain('Lambda.TooManyRequestsException');
  });

  it('names the gate after the stack, and sizes the scanner as asked', async () => {
    const { lambda } = await synth({ stack: { name: 'drift-prod', memory: 4096 } });
    expect(lambda('gate').Properties.FunctionName).toBe('drift-prod-invoke');
    expect(lambda('scan').Properties).toMatchObject({ MemorySize: 4096, Timeout: 900 });
  });

  it('watches the buckets of the states only when asked', async () => {
    expect((await synth({ onStateWrite: false })).all('AWS::Events::Rule')).toEqual([]);
    const [rule] = (await synth({ onStateWrite: true })).all('AWS::Events::Rule');
    expect(rule.Properties.EventPattern).toEqual({
      source: ['aws.s3'],
      'detail-type': ['Object Created'],
      detail: { bucket: { name: ['tf-state'] } },
    });
    expect(spell(rule.Properties.Targets[0].Arn)).toBe('<WatcherFunction>');
  });
});

describe('the network', () => {
  it.each([
    ['ids in the configuration', { network: NETWORK }, undefined, NETWORK.subnets],
    ["the construct's VPC", {}, importedVpc, ['subnet-0a1b2c33']],
  ])('puts only the scanner in the subnets, given %s', async (_, config, props, subnets) => {
    const { all, allowed, statementsOf } = await synth(config, { props });
    const inside = all('AWS::Lambda::Function').filter(({ Properties }) => Properties.VpcConfig);
    expect(inside).toMatchObject([{ Properties: { Handler: 'scan.handler', VpcConfig: { SubnetIds: subnets } } }]);
    expect(allowed('scan', 'ec2:CreateNetworkInterface')).toEqual(['*']);
    expect(statementsOf('scan').filter(({ Effect }) => Effect === 'Deny')).toHaveLength(1);
  });

  it('lets out only DNS, HTTPS, and the ports of the managers or their proxies', async () => {
    const targets = [
      target({ url: 'https://k8s.example.com:6443' }),
      target({ name: 'far', url: 'https://far.example.com:8443', proxy: 'http://proxy.example.com' }),
    ];
    const { all } = await synth({ network: { ...NETWORK, ports: 9000 }, targets });
    const [{ Properties }] = all('AWS::EC2::SecurityGroup');
    expect(Properties.SecurityGroupEgress.map(({ IpProtocol, FromPort }) => `${IpProtocol}/${FromPort}`)).toEqual([
      'tcp/443',
      'tcp/6443',
      'tcp/80',
      'tcp/9000',
      'tcp/53',
      'udp/53',
    ]);
    expect(Properties.SecurityGroupIngress).toBeUndefined();
  });

  it('sends from the subnets when asked, through their proxy', async () => {
    const stack = { notifyFromNetwork: true, proxy: 'http://proxy.example.com:3128', noProxy: ['corp', '10.0.0.0/8'] };
    const { all } = await synth({ network: NETWORK, stack, notify: { slack: { secret: 'slack' } } });
    const inside = all('AWS::Lambda::Function').filter(({ Properties }) => Properties.VpcConfig);
    const Variables = { HTTPS_PROXY: stack.proxy, NO_PROXY: 'corp,10.0.0.0/8', DRIFTWALL_IN_VPC: 'true' };
    expect(inside).toMatchObject(
      ['scan', 'report', 'alarm'].map((entry) => ({
        Properties: { Handler: `${entry}.handler`, Environment: { Variables } },
      })),
    );
    expect(all('AWS::EC2::SecurityGroup')).toMatchObject([
      { Properties: { SecurityGroupEgress: expect.arrayContaining([expect.objectContaining({ FromPort: 3128 })]) } },
    ]);
  });

  it('uses the security groups that are given', async () => {
    const { all, lambda } = await synth({ network: { subnets: 'subnet-0a1b2c31', securityGroups: 'sg-0a1b2c3f' } });
    expect(lambda('scan').Properties.VpcConfig.SecurityGroupIds).toEqual(['sg-0a1b2c3f']);
    expect(all('AWS::EC2::SecurityGroup')).toEqual([]);
  });

  it('refuses two networks', async () => {
    await expect(synth({ network: NETWORK }, { props: importedVpc })).rejects.toThrow('Remove one of them');
  });
});
