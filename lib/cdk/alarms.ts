import { Aws, Duration } from 'aws-cdk-lib';
import {
  Alarm,
  type AlarmProps,
  ComparisonOperator,
  MathExpression,
  Metric,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import type { Config } from '../config/schema.ts';
import { type ALARMS, FAILED_DELIVERIES_METRIC, METRICS_NAMESPACE, WHOLE_RUNS_METRIC } from '../lambda/layout.ts';

/** Allows for a slow run, and for the hour that summer time adds to one night. */
const GRACE_HOURS = 2;

export interface Hearers {
  topic: ITopic;
  /** Passes each alarm on to the other channels, if there are any. */
  herald?: IFunction;
}

export function createAlarms(
  scope: Construct,
  stateMachine: StateMachine,
  { topic, herald }: Hearers,
  config: Config,
): void {
  const hours = config.schedule.everyHours + GRACE_HOURS;
  const alarmOn = (id: keyof typeof ALARMS, props: AlarmProps): Alarm => new Alarm(scope, id, props);
  const count = (metricName: string, period: Duration): Metric =>
    new Metric({
      namespace: METRICS_NAMESPACE,
      metricName,
      dimensionsMap: { Stack: config.stack.name },
      statistic: 'Sum',
      period,
    });
  const failed = alarmOn('RunFailed', {
    alarmDescription: "A driftwall run ended without a report. Its cause is in the state machine's last execution.",
    metric: new MathExpression({
      label: 'Runs without a report',
      expression: 'SUM([failed, timedOut, aborted])',
      usingMetrics: {
        failed: stateMachine.metricFailed(),
        timedOut: stateMachine.metricTimedOut(),
        aborted: stateMachine.metricAborted(),
      },
    }),
    threshold: 1,
    evaluationPeriods: 1,
    treatMissingData: TreatMissingData.NOT_BREACHING,
  });
  // The state machine's own count would let a pipeline's narrow runs hide a dead schedule.
  const overdue = alarmOn('RunOverdue', {
    alarmDescription: `driftwall has not checked every target in the last ${hours} hours. Run "driftwall invoke" to see why, or to give a new stack its first run.`,
    metric: count(WHOLE_RUNS_METRIC, Duration.hours(1)),
    comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
    threshold: 1,
    evaluationPeriods: hours,
    treatMissingData: TreatMissingData.BREACHING,
  });
  const undelivered = alarmOn('DeliveryFailed', {
    alarmDescription: "A channel did not get its driftwall digest. The latest report's warnings say which, and why.",
    metric: count(FAILED_DELIVERIES_METRIC, Duration.minutes(5)),
    threshold: 1,
    evaluationPeriods: 1,
    treatMissingData: TreatMissingData.NOT_BREACHING,
  });
  for (const alarm of [failed, overdue, undelivered]) {
    alarm.addAlarmAction(new SnsAction(topic));
    if (herald) alarm.addAlarmAction({ bind: () => ({ alarmActionArn: herald.functionArn }) });
  }
  // By a pattern, so that it need not wait for the alarms: on a new stack, one of them fires at once.
  herald?.addPermission('Alarms', {
    principal: new ServicePrincipal('lambda.alarms.cloudwatch.amazonaws.com'),
    sourceAccount: Aws.ACCOUNT_ID,
    sourceArn: `arn:${Aws.PARTITION}:cloudwatch:${Aws.REGION}:${Aws.ACCOUNT_ID}:alarm:${Aws.STACK_NAME}-*`,
  });

  // Any policy on a topic replaces the default one, which is what lets alarms publish.
  topic.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
      actions: ['sns:Publish'],
      resources: [topic.topicArn],
      conditions: { StringEquals: { 'aws:SourceAccount': Aws.ACCOUNT_ID } },
    }),
  );
}
