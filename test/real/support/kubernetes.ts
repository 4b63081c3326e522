import { execFile, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { Agent } from 'node:https';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import axios from 'axios';
import pRetry from 'p-retry';
import { parseAllDocuments } from 'yaml';
import { condaTool, PROJECT } from './tools.ts';

const run = promisify(execFile);

const PACKAGES = ['kubernetes-server=1.34', 'etcd', 'terraform', 'terraform-provider-kubernetes', 'openssl'];

export function kubernetesTools() {
  return condaTool('kubernetes', PACKAGES);
}

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A real kube-apiserver and etcd on loopback, with the shipped role in place. Of the controllers, only the one that issues tokens runs, until it has. */
export async function startCluster() {
  const bin = await kubernetesTools();
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-cluster-'));
  const adminToken = randomUUID();
  const clientCertificate = await writeKeys(bin, folder, adminToken);
  const [etcd, peer, port] = await freePorts(3);
  const url = `https://127.0.0.1:${port}`;
  const ca = join(folder, 'certs/apiserver.crt');

  const commands = [
    ['etcd', ...etcdOptions(`http://127.0.0.1:${etcd}`, `http://127.0.0.1:${peer}`)],
    ['kube-apiserver', ...apiServerOptions(`http://127.0.0.1:${etcd}`, port)],
  ];
  const servers = commands.map(([name, ...args]) => spawn(join(bin, name), args, { cwd: folder, stdio: 'ignore' }));
  const exits = servers.map((server) => once(server, 'exit'));
  async function stop() {
    for (const server of servers) server.kill('SIGKILL');
    await Promise.allSettled(exits);
    await rm(folder, { recursive: true, force: true });
  }

  try {
    const admin = await pRetry(() => connect(url, ca, adminToken), { retries: 480, minTimeout: 250, factor: 1 });
    await installReader(admin);
    await writeFile(join(folder, 'kubeconfig'), JSON.stringify(kubeconfig(url, ca, adminToken)));
    const controller = spawn(join(bin, 'kube-controller-manager'), TOKEN_CONTROLLER, { cwd: folder, stdio: 'ignore' });
    servers.push(controller);
    exits.push(once(controller, 'exit'));
    const token = await pRetry(() => issuedToken(admin), { retries: 480, minTimeout: 250, factor: 1 });
    controller.kill('SIGKILL');
    return {
      url,
      /** The path of the server's certificate. */
      ca,
      /** An axios client that may do anything. */
      admin,
      /** Two logins that have the shipped role and no other. */
      reader: { token, ...clientCertificate },
      /** Initialises a folder of `.tf` files, and returns how to run the real Terraform and provider in it. */
      terraformIn: (cwd: string) => terraformIn(cwd, bin, { url, ca, token: adminToken }),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** The client's certificate signs itself, and so is its own authority. */
async function writeKeys(bin, folder, adminToken) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  await writeFile(join(folder, 'sa.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  await writeFile(join(folder, 'tokens.csv'), `${adminToken},admin,1,"system:masters"\n`);
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 2 -keyout client.key -out client.crt -subj /O=driftwall/CN=nightly';
  await run(join(bin, 'openssl'), request.split(' '), { cwd: folder });
  const read = (name) => readFile(join(folder, name), 'utf8');
  return { certificate: await read('client.crt'), key: await read('client.key') };
}

function etcdOptions(client, peer) {
  return [
    '--data-dir=etcd',
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ];
}

function apiServerOptions(etcd, port) {
  return [
    `--etcd-servers=${etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    '--cert-dir=certs',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--token-auth-file=tokens.csv',
    '--client-ca-file=client.crt',
    '--authorization-mode=RBAC',
    `--service-account-issuer=https://127.0.0.1:${port}`,
    '--service-account-key-file=sa.key',
    '--service-account-signing-key-file=sa.key',
  ];
}

async function connect(url, ca, token) {
  const admin = axios.create({
    baseURL: url,
    proxy: false,
    headers: { Authorization: `Bearer ${token}` },
    httpsAgent: new Agent({ ca: await readFile(ca), keepAlive: true }),
  });
  await admin.get('/readyz');
  await admin.get('/api/v1/namespaces/default/services/kubernetes');
  return admin;
}

const SYSTEM = '/api/v1/namespaces/kube-system';

async function installReader(admin) {
  for (const document of parseAllDocuments(await readFile(join(PROJECT, 'examples/kubernetes-rbac.yaml'), 'utf8'))) {
    const object = document.toJS();
    await admin.post(
      `${object.apiVersion === 'v1' ? SYSTEM : `/apis/${object.apiVersion}`}/${object.kind.toLowerCase()}s`,
      object,
    );
  }
}

const TOKEN_CONTROLLER = [
  '--kubeconfig=kubeconfig',
  '--controllers=serviceaccount-token-controller',
  '--service-account-private-key-file=sa.key',
  '--leader-elect=false',
  '--secure-port=0',
];

function kubeconfig(server, ca, token) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority': ca } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
}

/** Throws until the controller has filled the shipped Secret. */
async function issuedToken(admin) {
  const { data } = (await admin.get(`${SYSTEM}/secrets/driftwall-token`)).data;
  if (!data?.token) throw new Error('The Secret has no token yet.');
  return atob(data.token);
}

async function terraformIn(cwd, bin, { url, ca, token }) {
  const file = join(bin, 'terraform');
  const env = {
    HOME: cwd,
    CHECKPOINT_DISABLE: '1',
    TF_CLI_ARGS: '-no-color',
    TF_INPUT: '0',
    KUBE_HOST: url,
    KUBE_TOKEN: token,
    KUBE_CLUSTER_CA_CERT_DATA: await readFile(ca, 'utf8'),
  };
  const terraform = async (...args: string[]) => (await run(file, args, { cwd, env, maxBuffer: 2 ** 28 })).stdout;
  // conda-forge lays the provider out as a mirror, so no registry is asked.
  await terraform('init', `-plugin-dir=${join(bin, '../plugins')}`);
  return { file, cwd, env, run: terraform };
}
