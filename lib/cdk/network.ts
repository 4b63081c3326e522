import { Stack } from 'aws-cdk-lib';
import { CfnSecurityGroup } from 'aws-cdk-lib/aws-ec2';
import { Effect, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { CfnFunction, FunctionOptions, Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { unique } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import type { StackVariables } from '../lambda/layout.ts';
import { createLambda } from './lambda.ts';

const HTTPS = 443;
const DNS = 53;

const INTERFACE_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DeleteNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

type VpcProps = Pick<FunctionOptions, 'vpc' | 'vpcSubnets' | 'securityGroups'>;

/** Gives a `createLambda` for the functions that run in the user's network, where the user names one. */
export function placeInNetwork(config: Config, props: VpcProps, file: string): typeof createLambda {
  const { network, stack } = config;
  if (props.vpc && network) {
    throw new DriftwallError(`The construct has a "vpc", and ${file} has a "network". Remove one of them.`);
  }
  if (!props.vpc && !network) {
    if (!stack.notifyFromNetwork && !stack.proxy) return createLambda;
    throw new DriftwallError(`${file}: "stack.${stack.proxy ? 'proxy' : 'notifyFromNetwork'}" needs a "network".`);
  }
  const variables = {
    ...({ DRIFTWALL_IN_VPC: 'true' } satisfies Partial<StackVariables>),
    ...(stack.proxy && { HTTPS_PROXY: stack.proxy, NO_PROXY: stack.noProxy?.join(',') ?? '' }),
  };
  let securityGroupIds = network?.securityGroups ?? [];
  return (scope, id, settings) => {
    const environment = { ...settings.environment, ...variables };
    const inside = createLambda(scope, id, { ...settings, ...props, environment });
    allowNetworkInterfaces(inside);
    if (!network) return inside;
    if (securityGroupIds.length === 0) securityGroupIds = [createSecurityGroup(inside, config)];
    // By ids alone, so that a synth needs no look-up in the account.
    (inside.node.defaultChild as CfnFunction).vpcConfig = { subnetIds: network.subnets, securityGroupIds };
    return inside;
  };
}

/** Lambda needs these rights to join a VPC. The function's own code is denied them. */
function allowNetworkInterfaces(inside: LambdaFunction): void {
  const statement = { actions: INTERFACE_ACTIONS, resources: ['*'] };
  inside.addToRolePolicy(new PolicyStatement(statement));
  inside.addToRolePolicy(
    new PolicyStatement({
      ...statement,
      effect: Effect.DENY,
      conditions: { Null: { 'lambda:SourceFunctionArn': 'false' } },
    }),
  );
}

function createSecurityGroup(scope: LambdaFunction, { network, targets, stack }: Config): string {
  const urls = [
    ...targets.flatMap(({ url, authUrl = url, proxy }) => proxy ?? [url, authUrl]),
    ...(stack.proxy ? [stack.proxy] : []),
  ];
  const out = (ipProtocol: string, port: number): CfnSecurityGroup.EgressProperty => ({
    ipProtocol,
    fromPort: port,
    toPort: port,
    cidrIp: '0.0.0.0/0',
  });
  // A company's own name servers, unlike Amazon's, are behind the group.
  const ports = unique([HTTPS, ...urls.map(portOf), ...(network?.ports ?? []), DNS]);
  return new CfnSecurityGroup(scope, 'SecurityGroup', {
    vpcId: network?.vpc,
    // Another description would replace the group, and with it the id that the managers' own groups let in.
    groupDescription: `${Stack.of(scope).stackName}: nothing in, and HTTPS out to the managers and AWS`,
    securityGroupEgress: [...ports.map((port) => out('tcp', port)), out('udp', DNS)],
  }).attrGroupId;
}

function portOf(url: string): number {
  const { port, protocol } = new URL(url);
  return Number(port) || (protocol === 'http:' ? 80 : HTTPS);
}
