import { createInterface } from 'node:readline';
import { Command } from 'commander';
import type { InitOptions } from '../init/init.ts';

const EXAMPLES = `
Examples:
  driftwall init s3://tf-state/network
  driftwall init ./live --url nsx-t=https://nsx.example.com`;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const initCommand = new Command('init')
  .description('find the states in a bucket or folder, and write a configuration for them')
  .argument('[place...]', 's3://bucket/prefix, a folder, a state or a glob', ['.'])
  .option('-c, --config <file>', 'the file to write', 'driftwall.yaml')
  .option('--url <target=url>', "a manager's URL; repeat it for each target", collect)
  .option('--fingerprint <target=sha256>', 'pin this certificate, which you have verified', collect)
  .option('--role <arn>', 'a role to assume for the bucket')
  .option('--region <region>', "the bucket's region")
  .option('--lock-table <name>', "the backend's DynamoDB lock table")
  .addHelpText('after', EXAMPLES)
  .action(async (places: string[], options: InitOptions) => {
    const { initialise } = await import('../init/init.ts');
    const say = (line: string): void => void process.stdout.write(`${line}\n`);
    if (!(process.stdin.isTTY && process.stdout.isTTY)) return initialise(places, options, process.env, { say });

    // The terminal's own line editing stays on, and with it Ctrl-C.
    const input = createInterface({ input: process.stdin, terminal: false });
    const answers = input[Symbol.asyncIterator]();
    const ask = async (question: string): Promise<string> => {
      process.stdout.write(question);
      return (await answers.next()).value ?? '';
    };
    await initialise(places, options, process.env, { say, ask }).finally(() => input.close());
  });
