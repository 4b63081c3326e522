// A second plan describes objects that do not exist, so it must never be applied. It is made in a copy of the checkout,
// against a local backend. On Linux its state and plan are files without a name, which vanish with this process.
import { spawn } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import {
  cp,
  type FileHandle,
  lstat,
  mkdir,
  mkdtemp,
  open,
  readFile,
  realpath,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { Environment } from '../config/credentials.ts';
import { DriftwallError, errorCode } from '../errors.ts';
import { recordsAt, textAt } from '../json.ts';
import { parseJson } from '../state/json.ts';

const MOST_BYTES_COPIED = 2 ** 30;
const NEVER_COPIED = /^(?:\.git|node_modules|\.terraform|terraform\.tfstate\.d)$|\.tfstate(?:\.|$)|tfplan$/;

/** Runs by itself, and removes the folder once its input closes: when this process ends, however it ends. */
const SWEEPER = `process.stdin.resume().on('close', () => require('node:fs').rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 10 }))`;

export interface Scratch {
  /** The copy of the root module. */
  root: string;
  environment: Environment;
  /** With these, `init` downloads nothing. */
  initOptions: string[];
  /** Makes or overwrites a file that is not left behind, and gives its path. */
  file(name: string, content: string): Promise<string>;
  setState(content: string): Promise<unknown>;
}

export async function inScratchCopy<T>(
  root: string,
  savedPlan: string,
  environment: Environment,
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-preview-')).catch(refusal);
  const sweeper = spawn(process.execPath, ['-e', SWEEPER, folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: {},
  });
  const handles = new Map<string, FileHandle>();
  try {
    return await work(await prepare(await realpath(root), savedPlan, environment, folder, handles).catch(refusal));
  } finally {
    await Promise.all([...handles.values()].map((handle) => handle.close()));
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    sweeper.stdin.end();
  }
}

function refusal(error: unknown): never {
  throw error instanceof DriftwallError
    ? error
    : new DriftwallError(`Could not copy the checkout (${errorCode(error)}).`);
}

async function prepare(
  root: string,
  savedPlan: string,
  environment: Environment,
  folder: string,
  handles: Map<string, FileHandle>,
): Promise<Scratch> {
  const data = resolve(root, environment.TF_DATA_DIR ?? '.terraform');
  const top = await topOf(root, data);
  const copy = join(folder, 'checkout', basename(top));
  const copiedRoot = join(copy, relative(top, root));
  const copiedData = join(copiedRoot, '.terraform');
  await copyTree(top, copy, [savedPlan, folder, join(data, 'providers')]);
  if (existsSync(join(data, 'modules'))) await copyTree(join(data, 'modules'), join(copiedData, 'modules'), []);

  const file = async (name: string, content: string): Promise<string> => {
    const path = join(folder, name);
    const handle = handles.get(name) ?? (await unnamedFile(path));
    handles.set(name, handle);
    await handle.truncate();
    await handle.writev([Buffer.from(content)], 0);
    return path;
  };
  const chosen = await readFile(join(data, 'environment'), 'utf8').catch(() => 'default');
  const workspace = environment.TF_WORKSPACE || chosen.trim();
  const backend = { path: join(folder, 'states/default/terraform.tfstate'), workspace_dir: join(folder, 'states') };
  // Overrides apply in the order of their names, and the last one wins.
  await writeFile(
    join(copiedRoot, '~driftwall_override.tf.json'),
    JSON.stringify({ terraform: { backend: { local: backend } } }),
  );
  await mkdir(join(folder, 'plugins'));
  const plugins = existsSync(join(data, 'providers')) ? join(data, 'providers') : join(folder, 'plugins');
  return {
    root: copiedRoot,
    environment: { ...environment, TF_DATA_DIR: copiedData, TF_WORKSPACE: workspace, PWD: copiedRoot },
    initOptions: ['-get=false', '-lock=false', `-plugin-dir=${plugins}`],
    file,
    setState: (content) => file(join('states', workspace, 'terraform.tfstate'), content),
  };
}

/** Where there is `/proc`, `path` is only a link to a file that lives as long as this process holds it open. */
async function unnamedFile(path: string): Promise<FileHandle> {
  await mkdir(dirname(path), { recursive: true });
  const handle = await open(path, 'w+', 0o600);
  const held = `/proc/${process.pid}/fd/${handle.fd}`;
  if (existsSync(held)) await rm(path).then(() => symlink(held, path));
  return handle;
}

/** The repository, since a configuration may read any file in it. Without one, the folder that holds all its modules. */
async function topOf(root: string, data: string): Promise<string> {
  const above = [root];
  for (const folder of above) if (dirname(folder) !== folder) above.push(dirname(folder));
  const manifest = parseJson(await readFile(join(data, 'modules/modules.json'), 'utf8').catch(() => ''));
  const modules = recordsAt(manifest, 'Modules').map((module) => resolve(root, textAt(module, 'Dir')));
  const holdsAll = (folder: string): boolean =>
    modules.every((module) => module.startsWith(data) || `${module}${sep}`.startsWith(`${folder}${sep}`));
  return above.find((folder) => existsSync(join(folder, '.git'))) ?? above.find(holdsAll) ?? root;
}

async function copyTree(from: string, to: string, skipped: readonly string[]): Promise<void> {
  let bytes = 0;
  const filter = async (path: string): Promise<boolean> => {
    if (path !== from && (NEVER_COPIED.test(basename(path)) || skipped.includes(path))) return false;
    const stats = await lstat(path);
    bytes += stats.size;
    if (bytes > MOST_BYTES_COPIED) throw new DriftwallError('The checkout is larger than the limit of 1 GB.');
    return stats.isDirectory() || stats.isFile() || stats.isSymbolicLink();
  };
  await cp(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter });
}
