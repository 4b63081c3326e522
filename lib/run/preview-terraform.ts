import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { strFromU8, unzipSync } from 'fflate';
import type { Environment } from '../config/credentials.ts';
import { DriftwallError, errorCode } from '../errors.ts';
import { pick, textAt } from '../json.ts';
import { withoutIndexes } from '../state/formats/address.ts';
import { MOST_BYTES } from '../state/json.ts';
import type { PlanFile } from '../state/plan-file.ts';
import { type Seed, seededState } from '../state/plan-state.ts';
import { trace } from '../trace.ts';
import { inScratchCopy, type Scratch } from './preview-scratch.ts';

const TIME_LIMIT_MS = 15 * 60_000;
/** With more, a command line could be too long, so everything is planned. */
const MOST_TARGETS = 100;

export interface TerraformOptions {
  /** The program that made the plan. Default: `tofu` or `terraform`, as the plan suggests. */
  terraform?: string;
  /** The root module. Default: the plan's own folder if that is initialised, or else the current one. */
  chdir?: string;
  environment?: Environment;
}

export interface SavedPlan {
  /** The plan as JSON. */
  show(): Promise<string>;
  /** For each list of seeds, the JSON of a plan from a state that holds them too. */
  planAgain(seeds: readonly Seed[][], first: PlanFile, addresses: readonly string[]): Promise<string[]>;
}

type Run = (cwd: string, environment: Environment, ...args: string[]) => Promise<string>;

/** A file that `terraform plan -out` wrote. Only the program that made it can read it whole. */
export function openSavedPlan(file: string, bytes: Buffer, options: TerraformOptions): SavedPlan {
  const { environment = process.env } = options;
  const { state, isOpenTofu } = contentsOf(bytes, file);
  const isInitialised = existsSync(join(dirname(file), '.terraform')) && !existsSync('.terraform');
  const root = resolve(options.chdir ?? (isInitialised ? dirname(file) : '.'));
  const run = runnerOf(options.terraform ?? (isOpenTofu ? 'tofu' : 'terraform'));
  // These would add a backend, a lock or a file of their own to the commands below.
  const plain = Object.entries(environment).filter(([name]) => !/^TF_(?:CLI_ARGS|LOG|PLUGIN_CACHE_DIR)/.test(name));
  const quiet = { ...Object.fromEntries(plain), CHECKPOINT_DISABLE: '1', TF_IN_AUTOMATION: '1', TF_INPUT: '0' };

  return {
    show: () =>
      run(root, quiet, 'show', '-no-color', '-json', resolve(file)).catch((error) => {
        throw new DriftwallError(
          `Could not read the saved plan ${file}. ${error.message} Run this where the plan was made, or give --chdir and --terraform.`,
        );
      }),
    async planAgain(seeds, first, addresses) {
      if (state === undefined) throw new DriftwallError('The saved plan is encrypted.');
      const blocks = [...new Set(addresses.map(withoutIndexes))];
      const targets = blocks.length > MOST_TARGETS || addresses.some((address) => /\]\./.test(address)) ? [] : blocks;
      const variables = Object.entries(first.variables ?? {}).map(([name, { value }]) => [name, value]);
      return inScratchCopy(root, resolve(file), quiet, async (scratch) => {
        const variablesFile = await scratch.file(
          'variables.tfvars.json',
          JSON.stringify(Object.fromEntries(variables)),
        );
        await scratch.setState(state);
        await run(
          scratch.root,
          scratch.environment,
          'init',
          ...scratch.initOptions,
          '-no-color',
          `-var-file=${variablesFile}`,
        );
        const plans: string[] = [];
        for (const each of seeds) {
          await scratch.setState(seededState(state, each, first));
          plans.push(
            await planIn(scratch, run, [`-var-file=${variablesFile}`, ...targets.map((block) => `-target=${block}`)]),
          );
        }
        return plans;
      });
    },
  };
}

async function planIn(scratch: Scratch, run: Run, options: readonly string[]): Promise<string> {
  const { root, environment } = scratch;
  const out = await scratch.file('second-plan', '');
  await run(root, environment, 'plan', '-no-color', '-refresh=false', '-lock=false', `-out=${out}`, ...options);
  return run(root, environment, 'show', '-no-color', '-json', out);
}

/** `state` is as the plan's refresh left it. A plan that is no zip is one that OpenTofu has encrypted. */
function contentsOf(bytes: Buffer, file: string): { state?: string; isOpenTofu: boolean } {
  if (bytes.toString('latin1', 0, 2) !== 'PK') return { isOpenTofu: true };
  const entry = (wanted: string): string | undefined => {
    try {
      const found = unzipSync(bytes, {
        filter: ({ name, originalSize }) => name === wanted && originalSize <= MOST_BYTES,
      });
      return found[wanted] && strFromU8(found[wanted]);
    } catch {
      throw new DriftwallError(`${file} is a saved plan that is cut off or corrupt. Plan again.`);
    }
  };
  const state = entry('tfstate');
  if (state === undefined) throw new DriftwallError(`${file} is an archive, and not a saved plan.`);
  return { state, isOpenTofu: /tofu init|registry\.opentofu\.org/.test(entry('.terraform.lock.hcl') ?? '') };
}

function runnerOf(program: string): Run {
  const file = /[/\\]/.test(program) ? resolve(program) : program;
  return async (cwd, env, ...args) => {
    trace(`${program} ${args.join(' ')}`);
    try {
      return (await promisify(execFile)(file, args, { cwd, env, maxBuffer: MOST_BYTES, timeout: TIME_LIMIT_MS }))
        .stdout;
    } catch (error) {
      if (errorCode(error) === 'ENOENT')
        throw new DriftwallError(`There is no program ${program}, or no folder ${cwd}.`);
      // The lines below a summary quote the configuration and its values.
      const summary = /^(?:│ )?Error: (.{1,200})/m.exec(textAt(error, 'stderr'))?.[1]?.replace(/[:"].*/, '');
      const cause = pick(error, 'killed') ? 'It ran out of time' : (summary ?? 'It gave no reason');
      throw new DriftwallError(`"${program} ${args[0]}" said: ${cause.trim().replace(/\.$/, '')}.`);
    }
  };
}
