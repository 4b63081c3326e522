import { Aws, Duration } from 'aws-cdk-lib';
import { Alarm, ComparisonOperator, MathExpression, Metric, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import type { Config } from '../config/schema.ts';
import { METRICS_NAMESPACE, WHOLE_RUNS_METRIC } from '../lambda/layout.ts';

/** Allows for a slow run, and for the hour that summer time adds to one night. */
const GRACE_HOURS = 2;

export function createAlarms(scope: Construct, stateMachine: StateMachine, topic: ITopic, config: Config): void {
  const hours = config.schedule.everyHours + GRACE_HOURS;
  const failed = new Alarm(scope, 'RunFailed', {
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
  const overdue = new Alarm(scope, 'RunOverdue', {
    alarmDescription: `driftwall has not checked every target for ${hours} hours. Run "driftwall invoke" to see why.`,
    metric: new Metric({
      namespace: METRICS_NAMESPACE,
      metricName: WHOLE_RUNS_METRIC,
      dimensionsMap: { Stack: config.stack.name },
      statistic: 'Sum',
      period: Duration.hours(1),
    }),
    comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
    threshold: 1,
    evaluationPeriods: hours,
    treatMissingData: TreatMissingData.BREACHING,
  });
  for (const alarm of [failed, overdue]) alarm.addAlarmAction(new SnsAction(topic));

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
