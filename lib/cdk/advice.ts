import { Annotations } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import type { Config } from '../config/schema.ts';
import { countChannels } from './topics.ts';

const NEW_ACCOUNT_MEGABYTES = 3008;

/** Says at synth time what would deploy, or nearly, and then disappoint. */
export function advise(scope: Construct, { notify, stack }: Config): void {
  const annotations = Annotations.of(scope);
  const channels = countChannels(notify);
  if (channels === 0) {
    annotations.addWarningV2(
      'driftwall:nobodyHearsAlarms',
      'Nobody would hear an alarm, so a dead checker would look like a quiet one. Add a channel to the top-level "notify", or subscribe to the stack\'s topic.',
    );
  } else if (channels === 1 && !notify?.email?.length) {
    annotations.addInfo(
      '"notify" has one channel. Add a second, such as "email", to hear when the first stops working.',
    );
  }
  if (stack.memory > NEW_ACCOUNT_MEGABYTES) {
    annotations.addWarningV2(
      'driftwall:newAccountMemory',
      `A new AWS account refuses a function above ${NEW_ACCOUNT_MEGABYTES} MB. If the deploy fails on MemorySize, lower "stack.memory".`,
    );
  }
}
