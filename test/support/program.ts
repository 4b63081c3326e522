import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Runs a program to its end, whatever its exit code. */
export async function runProgram(file, args, options) {
  const run = promisify(execFile)(file, args, { maxBuffer: 2 ** 30, ...options });
  const { code = 0, stdout, stderr } = await run.catch((failure) => failure);
  return { code, stdout, stderr };
}
