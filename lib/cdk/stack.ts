import { App, CfnOutput, Stack } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { DEFAULT_CONFIG_FILE } from '../config/load.ts';
import { loadDeployableConfig } from './deployable-config.ts';
import { Driftwall } from './driftwall.ts';

/** The CDK app that `cdk.json` runs. */
export function synthesize(): void {
  const app = new App();
  new DriftwallStack(app, app.node.tryGetContext('config') ?? DEFAULT_CONFIG_FILE);
  app.synth();
}

/** A stack that holds nothing but driftwall, named and placed as `configFile` says. */
class DriftwallStack extends Stack {
  constructor(scope: Construct, configFile: string) {
    const { name, region } = loadDeployableConfig(configFile).stack;
    super(scope, name, { env: { region }, description: "driftwall: finds what changed behind Terraform's back" });
    const { reports, topic, gate, stateReaders, readersPolicy } = new Driftwall(this, 'Driftwall', {
      config: configFile,
    });
    new CfnOutput(this, 'Reports', { value: reports, description: 'Where each report is stored' });
    new CfnOutput(this, 'ReadersPolicy', {
      value: readersPolicy.managedPolicyArn,
      description: 'Attach this to whoever reads the reports',
    });
    new CfnOutput(this, 'Topic', { value: topic.topicArn, description: 'Gets digests and alarms' });
    new CfnOutput(this, 'StateReaders', {
      value: stateReaders.map(({ roleArn }) => roleArn).join(' '),
      description: 'The roles that another account must trust',
    });
    new CfnOutput(this, 'Gate', { value: gate.functionArn, description: 'The function that "driftwall invoke" calls' });
  }
}
