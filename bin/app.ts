import { App, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { DriftwallStack } from '../lib/cdk/stack.ts';
import { DEFAULT_CONFIG_FILE } from '../lib/config/load.ts';
import { DriftwallError } from '../lib/errors.ts';

try {
  const app = new App();
  new DriftwallStack(app, app.node.tryGetContext('config') ?? DEFAULT_CONFIG_FILE);
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  app.synth();
} catch (error) {
  if (!(error instanceof DriftwallError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exit(1);
}
