// Not a handler: the construct runs this on the files that it is about to ship.
import { describeError } from '../lib/errors.ts';
import { checkShippedFiles } from '../lib/lambda/preflight.ts';

await checkShippedFiles(import.meta.dirname).catch((error) => {
  process.stderr.write(describeError(error));
  process.exitCode = 1;
});
