import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, normalize, resolve } from 'node:path';
import { promisify } from 'node:util';
import { strFromU8 } from 'fflate';
import { unique } from '../collections.ts';
import type { Environment } from '../config/credentials.ts';
import { DriftwallError, errorCode } from '../errors.ts';
import { pick, textAt } from '../json.ts';
import { MOST_BYTES } from '../state/json.ts';
import { readArchive } from '../state/plan-archive.ts';
import type { PlanFile } from '../state/plan-file.ts';
import { type Seed, seededState } from '../state/plan-state.ts';
import { trace } from '../trace.ts';
import { inScratchCopy } from './preview-scratch.ts';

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

interface Question {
  /** One list for each second plan. */
  seeds: readonly Seed[][];
  /** The addresses of the resources whose values are wanted. */
  wanted: readonly string[];
  /** Those of the resources that the first plan replaces. */
  replaced: readonly string[];
}

export interface SavedPlan {
  /** The plan as JSON. */
  show(): Promise<string>;
  /** For each list of seeds, the JSON of a plan from a state that holds them too. */
  planAgain(first: PlanFile, question: Question): Promise<string[]>;
}

type Run = (cwd: string, environment: Environment, ...args: string[]) => Promise<string>;

/** A file that `terraform plan -out` wrote. Only the program that made it can read it whole. */
export function openSavedPlan(file: string, bytes: Buffer, options: TerraformOptions): SavedPlan {
  const { environment = process.env } = options;
  const { state, isOpenTofu, sources } = readArchive(bytes, file);
  const isInitialised = (folder: string): boolean =>
    existsSync(resolve(folder, environment.TF_DATA_DIR ?? '.terraform'));
  const root = resolve(options.chdir ?? ['.', dirname(file)].find(isInitialised) ?? '.');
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
    async planAgain(first, question) {
      if (state === undefined) throw new DriftwallError('The saved plan is encrypted.');
      await mustBeUnchanged(root, sources);
      const variables = Object.entries(first.variables ?? {}).map(([name, { value }]) => [name, value]);
      return inScratchCopy(root, resolve(file), quiet, async (scratch) => {
        const runThere = (...args: string[]): Promise<string> => run(scratch.root, scratch.environment, ...args);
        const values = await scratch.file('variables.tfvars.json', JSON.stringify(Object.fromEntries(variables)));
        await scratch.setState(state);
        await runThere('init', '-no-color', `-var-file=${values}`, ...scratch.initOptions);
        const plans: string[] = [];
        for (const seeds of question.seeds) {
          await scratch.setState(seededState(state, seeds, first));
          const out = await scratch.file('second-plan', '');
          const options = ['-no-color', '-refresh=false', '-lock=false', `-var-file=${values}`, `-out=${out}`];
          await runThere('plan', ...options, ...scopeOf(question, seeds));
          plans.push(await runThere('show', '-no-color', '-json', out));
        }
        return plans;
      });
    },
  };
}

/** Only what is wanted is planned. What `-replace` made the first plan replace must not keep its old values in this one. */
function scopeOf({ wanted, replaced }: Question, seeds: readonly Seed[]): string[] {
  const blocks = unique(wanted.map((address) => address.replace(/\[(?:\d+|"(?:[^"\\]|\\.)*")\]$/, '')));
  const seeded = new Set(seeds.map(({ address }) => address));
  return [
    ...(blocks.length > MOST_TARGETS ? [] : blocks).map((block) => `-target=${block}`),
    ...replaced.filter((address) => !seeded.has(address)).map((address) => `-replace=${address}`),
  ];
}

/** A second plan of another configuration would fill in values that the saved one will never apply. */
async function mustBeUnchanged(root: string, sources: ReadonlyMap<string, string>): Promise<void> {
  for (const [path, text] of sources) {
    const now = await readFile(resolve(root, path)).then(strFromU8, () => undefined);
    if (now !== text) throw new DriftwallError(`${normalize(path)} has changed since the plan was made.`);
  }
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
      throw new DriftwallError(`${program} ${args[0]} said: ${cause.trim().replace(/\.$/, '')}.`);
    }
  };
}
