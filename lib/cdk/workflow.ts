import { Aws, Duration, Fn, Validations } from 'aws-cdk-lib';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke, type LambdaInvokeProps } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import type { Config } from '../config/schema.ts';
import { MOST_SETTLE_MINUTES, STEP_MINUTES } from '../lambda/layout.ts';
import { createLogGroup } from './lambda.ts';

/** Lambda could not start the function. A function in a VPC that has long been idle needs minutes to wake. */
const NOT_STARTED = [
  'Lambda.TooManyRequestsException',
  'Lambda.ResourceNotReadyException',
  'Lambda.ResourceConflictException',
  'Lambda.ServiceException',
  'Lambda.AWSLambdaException',
  'Lambda.SdkClientException',
  'Lambda.ClientExecutionTimeoutException',
];

export interface Steps {
  planner: IFunction;
  scanner: IFunction;
  reporter: IFunction;
}

/** Plan, scan each target, report. Only ids and names pass between the steps; all else goes through S3. */
export function createWorkflow(
  parent: Construct,
  { planner, scanner, reporter }: Steps,
  config: Config,
): sfn.StateMachine {
  const scope = new Construct(parent, 'Workflow');
  const plan = step(scope, 'Plan', {
    lambdaFunction: planner,
    payload: sfn.TaskInput.fromObject({
      'id.$': '$$.Execution.Name',
      'input.$': '$$.Execution.Input',
    }),
  });
  const settle = new sfn.Wait(scope, 'Settle', { time: sfn.WaitTime.secondsPath('$.waitSeconds') });
  const scanAll = new sfn.Map(scope, 'Scan targets', {
    itemsPath: '$.targets',
    itemSelector: { 'id.$': '$.id', 'target.$': '$$.Map.Item.Value' },
    maxConcurrency: config.stack.concurrency,
    resultPath: '$.scans',
  });
  // An error's cause can be long or quote a secret, so only its name goes on.
  const giveUp = new sfn.Pass(scope, 'Give up', {
    parameters: { 'target.$': '$.target', 'error.$': '$.failure.Error' },
  });
  const scan = step(scope, 'Scan', { lambdaFunction: scanner }).addCatch(giveUp, { resultPath: '$.failure' });
  const report = step(scope, 'Report', {
    lambdaFunction: reporter,
    payload: sfn.TaskInput.fromObject({ 'id.$': '$.id', 'scans.$': '$.scans' }),
  });

  const definition = plan.next(
    new sfn.Choice(scope, 'Still being written?')
      .when(sfn.Condition.isPresent('$.waitSeconds'), settle.next(plan))
      .otherwise(scanAll.itemProcessor(scan).next(report)),
  );
  const rounds = Math.ceil(config.targets.length / config.stack.concurrency);
  const stateMachine = new sfn.StateMachine(scope, 'StateMachine', {
    definitionBody: sfn.DefinitionBody.fromChainable(definition),
    timeout: Duration.minutes(MOST_SETTLE_MINUTES + 2 * STEP_MINUTES * (rounds + 2)),
    logs: { destination: createLogGroup(scope, logGroupName(config.stack.name)), level: sfn.LogLevel.ALL },
  });
  Validations.of(stateMachine).acknowledge(
    { id: 'AwsSolutions-SF2', reason: "The execution's history and the run id in every log line already trace a run." },
    {
      id: 'AwsSolutions-IAM5',
      reason: 'Log delivery takes no resource, and CDK lets the state machine invoke any version of its own functions.',
    },
  );
  return stateMachine;
}

/**
 * Under any other prefix, the group is added to a policy that the whole account shares, and the deploy fails when that
 * is full. The stack's id keeps the name apart from a group that a destroyed stack left behind.
 */
function logGroupName(stackName: string): string {
  return `/aws/vendedlogs/states/${stackName}-${Fn.select(2, Fn.split('/', Aws.STACK_ID))}`;
}

function step(scope: Construct, name: string, props: LambdaInvokeProps): sfn.TaskStateBase {
  return new LambdaInvoke(scope, name, { ...props, payloadResponseOnly: true, retryOnServiceExceptions: false })
    .addRetry({ errors: NOT_STARTED, interval: Duration.seconds(2), maxAttempts: 8, backoffRate: 2 })
    .addRetry({ errors: ['DriftwallError'], interval: Duration.seconds(5), maxAttempts: 2, backoffRate: 2 });
}
