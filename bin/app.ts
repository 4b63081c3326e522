#!/usr/bin/env node
// The CDK app. It loads the CDK late, so that it can say what to do when that is not installed.
import { DriftwallError, errorCode } from '../lib/errors.ts';
import { INSTALL_CDK } from '../lib/version.ts';

const NO_CDK = `Deploying needs the CDK, installed beside driftwall in this project. Run:\n  ${INSTALL_CDK}`;

import('../lib/cdk/stack.ts')
  .catch((error) => Promise.reject(errorCode(error) === 'MODULE_NOT_FOUND' ? new DriftwallError(NO_CDK) : error))
  .then(({ synthesize }) => synthesize())
  .catch((error) => {
    if (!(error instanceof DriftwallError)) throw error;
    process.stderr.write(`${error.message}\n`);
    process.exitCode = 1;
  });
