import { Duration, TimeZone } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { Schedule, ScheduleExpression, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { StepFunctionsStartExecution } from 'aws-cdk-lib/aws-scheduler-targets';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { unique } from '../collections.ts';
import type { Config, Target } from '../config/schema.ts';
import { s3Scope } from '../state/uri.ts';

export function createSchedule(scope: Construct, stateMachine: IStateMachine, settings: Config['schedule']): void {
  const { at, everyHours, timeZone = 'UTC' } = settings;
  const [hour = 0, minute = 0] = at.split(':').map(Number);
  const hours = Array.from({ length: 24 / everyHours }, (_, run) => (hour % everyHours) + run * everyHours);
  new Schedule(scope, 'Schedule', {
    description: 'Checks every target for drift',
    schedule: ScheduleExpression.cron({
      minute: String(minute),
      hour: hours.join(','),
      // The configuration takes any letter case, and Scheduler only the official one.
      timeZone: TimeZone.of(new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone),
    }),
    target: new StepFunctionsStartExecution(stateMachine, {
      input: ScheduleTargetInput.fromObject({}),
      maxEventAge: Duration.hours(1),
    }),
  });
}

/** The rule names only buckets, as a pattern holds 2,048 characters. The function passes over keys that are no states. */
export function watchStates(scope: Construct, watcher: IFunction, targets: Target[]): void {
  const buckets = unique(targets.flatMap(({ states }) => states.flatMap((source) => s3Scope(source)?.bucket ?? [])));
  new Rule(scope, 'StateWritten', {
    description: 'Checks a target for drift when one of its states is written',
    eventPattern: { source: ['aws.s3'], detailType: ['Object Created'], detail: { bucket: { name: buckets } } },
    targets: [new LambdaFunction(watcher)],
  });
}
