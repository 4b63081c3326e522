import { type Duration, RemovalPolicy, Validations } from 'aws-cdk-lib';
import { Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';

export interface LambdaSettings extends lambda.FunctionOptions {
  code: lambda.Code;
  /** A file of `functions/`, without its extension. */
  entry: string;
  timeout: Duration;
}

export function createLogGroup(scope: Construct, logGroupName?: string): LogGroup {
  return new LogGroup(scope, 'Logs', {
    logGroupName,
    retention: RetentionDays.THREE_MONTHS,
    removalPolicy: RemovalPolicy.DESTROY,
  });
}

/** A function with a role of its own, which so far can only write to its own log group. */
export function createLambda(parent: Construct, id: string, { entry, ...settings }: LambdaSettings): lambda.Function {
  const scope = new Construct(parent, id);
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  const logGroup = createLogGroup(scope);
  logGroup.grantWrite(role);
  Validations.of(scope).acknowledge(
    { id: 'AwsSolutions-L1', reason: 'Node.js 24 is the newest runtime that driftwall is tested on.' },
    {
      id: 'AwsSolutions-IAM5',
      reason:
        "Wildcards stand only for keys under a configured prefix, a secret's random suffix, a lock table's region, " +
        "the state machine's own executions, and the network interfaces that Lambda makes in a VPC.",
    },
  );
  return new lambda.Function(scope, 'Function', {
    runtime: lambda.Runtime.NODEJS_24_X,
    architecture: lambda.Architecture.ARM_64,
    handler: `${entry}.handler`,
    memorySize: 512,
    role,
    logGroup,
    ...settings,
  });
}
