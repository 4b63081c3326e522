import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { Agent } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { PROJECT } from '../scripts/bundle.ts';
import { startCluster } from '../test/real/support/kubernetes.ts';
import { generate as generateTenants } from './estates/gateways.ts';
import { type KubernetesEstate, kubernetesEstate } from './estates/kubernetes.ts';
import { generate as generateNsxt } from './estates/nsx-t.ts';
import { generate as generateNsxv } from './estates/nsx-v.ts';
import { generate as generateVcd } from './estates/vcd.ts';
import { startVcsim, vsphereState } from './estates/vsphere.ts';
import { forwardingTo, remembering, replaying, serveManager } from './manager.ts';
import { measureNode, medianUsages, timed, type Usage } from './measure.ts';

export interface Figures extends Usage {
  requests: number;
  bytes: number;
  floor?: Usage;
  /** `terraform plan -refresh-only`. */
  plan?: Pick<Usage, 'wall'>;
  /** The same estate with nothing made by hand. */
  allManaged?: Usage;
  /** The same estate with no gateway, segment or NAT rule. */
  withoutGateways?: Usage;
}

const runsFor = (size: number) => (size > 5000 ? 3 : 9);

async function inFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-bench-'));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** Runs the built command line with every default check. A run that found drift or skipped resources does not count. */
async function measureCheck(cwd: string, target: object, env: object, size: number): Promise<Usage> {
  await writeFile(join(cwd, 'driftwall.yaml'), stringify({ targets: [target] }));
  const args = [join(PROJECT, 'dist/bin/driftwall.js'), 'check', '--format', 'json'];
  return measureNode(args, { cwd, env }, (output) => {
    const { problems, findings, targets } = JSON.parse(output);
    const wrong = [...problems, ...findings.filter(({ kind }) => kind === 'missing' || kind === 'changed')];
    if (wrong.length > 0 || targets[0].checked < size)
      throw new Error(`Not a clean run: ${JSON.stringify([targets, wrong[0]])}`);
  });
}

async function measureServed(
  kind: string,
  { states, simulator, credentials, target: keys = {} },
  size: number,
  withFloor: boolean,
): Promise<Figures> {
  const manager = await serveManager(simulator);
  return inFolder(async (cwd) => {
    await Promise.all(
      states.map((state, index) => writeFile(join(cwd, `${index}.tfstate`), JSON.stringify(state, null, 2))),
    );
    const env = Object.fromEntries(Object.keys(credentials).map((field) => [field, field]));
    const target = { name: kind, kind, url: manager.url, credentials: { env }, states: ['./*.tfstate'], ...keys };
    await measureCheck(cwd, { ...target, timeout: 600 }, credentials, size);
    const { requests, bytes } = manager.takeTraffic();
    await writeFile(join(cwd, 'requests.json'), JSON.stringify({ url: manager.url, requests }));
    const check = () => measureCheck(cwd, target, credentials, size);
    const bare = () => measureNode([join(import.meta.dirname, 'floor.mjs')], { cwd, env: {} });
    const [usage, floor] = await medianUsages(runsFor(size), withFloor ? [check, bare] : [check]);
    return { ...usage, requests: requests.length, bytes, floor };
  }).finally(manager.close);
}

export async function simulated(kind: 'nsx-t' | 'nsx-v' | 'vcd', size: number, states = 1): Promise<Figures> {
  const estate =
    kind === 'nsx-t' ? generateNsxt(size, states) : { 'nsx-v': generateNsxv, vcd: generateVcd }[kind](size);
  return measureServed(kind, { ...estate, simulator: remembering(estate.simulator) }, size, true);
}

/** Takes `count` rules out of the state of an NSX-T estate, so that each needs its flows worked out. */
export async function handMade(size: number, count: number): Promise<Figures> {
  const { states, simulator, credentials } = generateNsxt(size);
  const estate = { states, simulator: remembering(simulator), credentials };
  const allManaged = await measureServed('nsx-t', estate, size, false);
  const rules = states[0].resources.filter(({ type }) => type === 'nsxt_policy_security_policy_rule');
  const dropped = new Set(rules.filter((_, index) => (index * count) % rules.length < count));
  const state = { ...states[0], resources: states[0].resources.filter((resource) => !dropped.has(resource)) };
  if (dropped.size !== count) throw new Error(`Took out ${dropped.size} rules`);
  return { ...(await measureServed('nsx-t', { ...estate, states: [state] }, size - count, false)), allManaged };
}

/** An NSX-T estate in which each of `tenants` tier-1s has 10 NAT rules, 20 distributed rules and 10 VMs. */
export async function gateways(tenants: number): Promise<Figures> {
  const measure = (hasGateways: boolean) => {
    const estate = generateTenants(tenants, hasGateways);
    return measureServed('nsx-t', { ...estate, simulator: remembering(estate.simulator) }, tenants * 20, false);
  };
  const withoutGateways = await measure(false);
  return { ...(await measure(true)), withoutGateways };
}

export async function vsphere(vms: number): Promise<Figures> {
  const vcsim = await startVcsim({ vms });
  const measure = async () => {
    const estate = {
      states: [await vsphereState(vcsim)],
      simulator: replaying(forwardingTo(vcsim.url)),
      credentials: vcsim.credentials,
    };
    return measureServed('vsphere', estate, vms, true);
  };
  return measure().finally(vcsim.close);
}

async function measurePlan(plan: KubernetesEstate['plan']): Promise<Pick<Usage, 'wall'>> {
  const { output, wall } = await timed(plan.file, plan.args, plan);
  if (!output.includes('No changes')) throw new Error('Terraform did not accept the state.');
  return { wall };
}

/** Both programs talk straight to the real API server. One further run goes through a relay, to be counted. */
export async function kubernetes(size: number, withPlan: boolean): Promise<Figures> {
  const cluster = await startCluster();
  return inFolder(async (folder) => {
    const { target, environment, plan } = await kubernetesEstate(cluster, folder, size);
    const relay = await serveManager(forwardingTo(cluster.url, new Agent({ ca: await readFile(cluster.ca) })));
    await measureCheck(folder, { ...target, url: relay.url }, environment, size).finally(relay.close);
    const { requests, bytes } = relay.takeTraffic();
    const check = () => measureCheck(folder, target, environment, size);
    // A plan of a large estate takes minutes, so it runs once.
    const takesTurns = withPlan && size <= 5000;
    const [usage, planned] = await medianUsages(runsFor(size), takesTurns ? [check, () => measurePlan(plan)] : [check]);
    const once = withPlan && !takesTurns ? await measurePlan(plan) : undefined;
    return { ...usage, requests: requests.length, bytes, plan: planned ?? once };
  }).finally(cluster.stop);
}
