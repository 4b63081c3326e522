import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { TOOLS } from './tools.ts';

const VCSIM_CREDENTIALS = { username: 'reader@vsphere.local', password: `s3cret<&>"' é` };

const PROGRAM = join(TOOLS, 'vcsim', 'vcsim');
let built;

/** Needs Debian's golang-go and golang-github-vmware-govmomi-dev, and no network. Go skips a build that is current. */
function build() {
  const env = {
    GO111MODULE: 'off',
    GOPATH: '/usr/share/gocode',
    GOCACHE: join(TOOLS, 'vcsim', 'cache'),
    CGO_ENABLED: '0',
  };
  built ??= promisify(execFile)('go', ['build', '-o', PROGRAM, '.'], {
    cwd: join(import.meta.dirname, 'vcsim'),
    env: { ...process.env, ...env },
  });
  return built;
}

/**
 * Starts VMware's simulator on loopback, with a stock inventory of `vms` VMs or the saved objects in `inventory`.
 * Unless `paged` is false, it pages as vCenter does. Returns its `url`, its `credentials` and `close()`.
 */
export async function startVcsim({ vms = 2, inventory = '', paged = true } = {}) {
  await build();
  const options = { ...VCSIM_CREDENTIALS, vms, paged, load: inventory };
  const server = spawn(
    PROGRAM,
    Object.entries(options).map(([name, value]) => `-${name}=${value}`),
  );
  const log = text(server.stderr);
  const ended = once(server, 'exit');
  for await (const url of createInterface(server.stdout)) {
    const close = async () => {
      server.stdin.end();
      await ended;
    };
    return { url, credentials: VCSIM_CREDENTIALS, close };
  }
  throw new Error(`The simulator did not start: ${await log}`);
}
