import { Stack } from 'aws-cdk-lib';
import { CfnSecurityGroup } from 'aws-cdk-lib/aws-ec2';
import { Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { CfnFunction, Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { unique } from '../collections.ts';
import type { Config, Target } from '../config/schema.ts';

const HTTPS = 443;

const INTERFACE_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DeleteNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/** Lambda needs these rights to join a VPC. The function's own code is denied them. */
export function allowNetworkInterfaces(scanner: LambdaFunction): void {
  const statement = { actions: INTERFACE_ACTIONS, resources: ['*'] };
  scanner.addToRolePolicy(new PolicyStatement(statement));
  scanner.addToRolePolicy(
    new PolicyStatement({
      ...statement,
      effect: Effect.DENY,
      conditions: { Null: { 'lambda:SourceFunctionArn': 'false' } },
    }),
  );
}

/** Places the scanner by ids alone, so that a synth needs no look-up in the account. */
export function joinNetwork(scanner: LambdaFunction, network: NonNullable<Config['network']>, targets: Target[]): void {
  const { subnets, securityGroups, vpc } = network;
  (scanner.node.defaultChild as CfnFunction).vpcConfig = {
    subnetIds: subnets,
    securityGroupIds: securityGroups.length > 0 ? securityGroups : [createSecurityGroup(scanner, vpc, targets)],
  };
}

function createSecurityGroup(scanner: LambdaFunction, vpcId: string | undefined, targets: Target[]): string {
  const ports = unique([HTTPS, ...targets.map(({ url }) => Number(new URL(url).port) || HTTPS)]);
  return new CfnSecurityGroup(scanner, 'SecurityGroup', {
    vpcId,
    groupDescription: `${Stack.of(scanner).stackName}: nothing in, and HTTPS out to the managers and AWS`,
    securityGroupEgress: ports.map((port) => ({
      ipProtocol: 'tcp',
      fromPort: port,
      toPort: port,
      cidrIp: '0.0.0.0/0',
    })),
  }).attrGroupId;
}
