// The CPU time of a whole check on clusters of awkward shapes, at two sizes. Arguments pick shapes by their first words.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '../lib/demo/serve.ts';
import { PROJECT } from '../scripts/bundle.ts';
import { apiServer, TOKEN } from '../test/platforms/kubernetes/simulator.ts';
import { stateOf } from '../test/platforms/kubernetes/terraform.ts';
import { measureNode } from './measure.ts';

const SIZES = [500, 5000];

const namespace = (name, labels = {}) => ({ kind: 'Namespace', metadata: { name, labels } });
const policy = (within, name, spec) => ({
  kind: 'NetworkPolicy',
  metadata: { name, namespace: within },
  spec: { podSelector: {}, policyTypes: ['Ingress'], ...spec },
});
const deny = (within) => policy(within, 'deny', { policyTypes: ['Ingress', 'Egress'] });
const block = (index) => ({ ipBlock: { cidr: `10.${index >> 8}.${index & 255}.0/24` } });
const allow = (from, port = 443) => ({ ingress: [{ from: [from], ports: [{ port }] }] });
const forApp = (index, port?) =>
  policy('shop', `app-${index}`, {
    podSelector: { matchLabels: { app: `app-${index}` } },
    ...allow(block(index), port),
  });
const forAll = (index, port?) => policy('shop', `all-${index}`, allow(block(index), port));
const team = (index) => ({ namespaceSelector: { matchLabels: { team: `team-${index}` } } });
const SHOP = [namespace('shop'), deny('shop')];

type Each = (make: (index: number) => object | object[]) => object[];

/** Each gives the objects in state, then the live ones. `each` makes one of something for every index of the size. */
const SHAPES: Record<string, (each: Each) => [managed: object[], live: object[]]> = {
  'namespaces that all lost their default deny': (each) => [
    each((index) => [namespace(`n${index}`), deny(`n${index}`)]),
    each((index) => namespace(`n${index}`)),
  ],
  'namespaces that were all relabelled': (each) => {
    const policies = each((index) => [deny(`n${index}`), policy(`n${index}`, 'peers', allow(team(index)))]);
    const labelled = (shift) => each((index) => namespace(`n${index}`, { team: `team-${index + shift}` }));
    return [
      [...labelled(0), ...policies],
      [...labelled(1), ...policies],
    ];
  },
  'one namespace, a policy for each app, all changed': (each) => [
    [...SHOP, ...each((index) => forApp(index))],
    [...SHOP, ...each((index) => forApp(index, 22))],
  ],
  'one namespace without a default deny, all made by hand': (each) => [
    [SHOP[0]],
    [SHOP[0], ...each((index) => forApp(index))],
  ],
  'one namespace that lost its default deny': (each) => [
    [...SHOP, ...each((index) => forApp(index))],
    [SHOP[0], ...each((index) => forApp(index))],
  ],
  'one namespace, policies for every pod, all changed': (each) => [
    [...SHOP, ...each((index) => forAll(index))],
    [...SHOP, ...each((index) => forAll(index, 22))],
  ],
  'one policy with many rules, each changed': (each) => {
    const rules = (port) => policy('shop', 'big', { ingress: each((index) => allow(block(index), port).ingress) });
    return [
      [...SHOP, rules(443)],
      [...SHOP, rules(22)],
    ];
  },
  'one policy with many blocks, and one more': (each) => {
    const blocks = (...more) => policy('shop', 'big', { ingress: [{ from: [...each(block), ...more] }] });
    return [
      [...SHOP, blocks()],
      [...SHOP, blocks({ ipBlock: { cidr: '192.168.0.0/24' } })],
    ];
  },
};

async function cpuOf([managed, live]: [object[], object[]]): Promise<number> {
  const served = await serve(apiServer(live));
  const cwd = await mkdtemp(join(tmpdir(), 'driftwall-bench-'));
  const target = { name: 'cluster', kind: 'kubernetes', url: served.url, states: ['./main.tfstate'] };
  try {
    await writeFile(join(cwd, 'main.tfstate'), JSON.stringify(stateOf(managed)));
    await writeFile(join(cwd, 'driftwall.yaml'), JSON.stringify({ targets: [target] }));
    const args = [join(PROJECT, 'dist/bin/driftwall.js'), 'check', '--format', 'json'];
    const { cpu } = await measureNode(args, { cwd, env: { KUBE_TOKEN: TOKEN } }, (output) => {
      const { problems, findings } = JSON.parse(output);
      if (problems.length > 0 || !findings.some(({ kind, flows }) => kind !== 'policy' && flows))
        throw new Error(`No drift was judged: ${JSON.stringify(problems[0])}`);
    });
    return cpu;
  } finally {
    await served.close();
    await rm(cwd, { recursive: true, force: true });
  }
}

const wanted = process.argv.slice(2);
console.log(`| Shape | CPU at ${SIZES[0]}, s | At ${SIZES[1]}, s | Times |\n| --- | --- | --- | --- |`);
for (const [name, shape] of Object.entries(SHAPES)) {
  if (wanted.length > 0 && !wanted.some((start) => name.startsWith(start))) continue;
  const cpus = [];
  for (const length of SIZES)
    cpus.push(await cpuOf(shape((make) => Array.from({ length }, (_, index) => make(index)).flat())));
  console.log(`| ${name} | ${cpus.map((cpu) => cpu.toFixed(2)).join(' | ')} | ${(cpus[1] / cpus[0]).toFixed(1)} |`);
}
