// npm run bench [-- NAME...] runs the cases whose names start with one of the NAMEs. docs/benchmarks.md has the method.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type Figures, gateways, handMade, kubernetes, simulated, vsphere } from './checks.ts';

const CASES: Record<string, () => Promise<Figures>> = {
  'nsx-t 2,000': () => simulated('nsx-t', 2000),
  'nsx-t 20,000': () => simulated('nsx-t', 20_000),
  'nsx-t 100,000 in 500 states': () => simulated('nsx-t', 100_000, 500),
  'nsx-t 1,500 of 4,000 rules hand-made': () => handMade(8000, 1500),
  'nsx-t 500 tier-1s, 5,000 NAT rules': () => gateways(500),
  'nsx-v 1,100': () => simulated('nsx-v', 1100),
  'nsx-v 11,000': () => simulated('nsx-v', 11_000),
  'vcd 1,000': () => simulated('vcd', 1000),
  'vcd 10,000': () => simulated('vcd', 10_000),
  'vsphere 2,000': () => vsphere(2000),
  'vsphere 20,000': () => vsphere(20_000),
  'kubernetes 2,000': () => kubernetes(2000, true),
  'kubernetes 10,000': () => kubernetes(10_000, true),
  'kubernetes 20,000': () => kubernetes(20_000, false),
};

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const names = process.argv.slice(2);
const isWanted = (name: string) => names.length === 0 || names.some((start) => name.startsWith(start));
const row = (...cells: unknown[]) => console.log(`| ${cells.join(' | ')} |`);

function comparison({ wall, cpu, floor, plan, allManaged, withoutGateways }: Figures): string {
  if (withoutGateways) return `${(cpu / withoutGateways.cpu).toFixed(1)} times the CPU without its gateways`;
  if (allManaged) return `the flows add ${(cpu / allManaged.cpu - 1).toFixed(1)} times the rest's CPU`;
  if (plan) return `${(plan.wall / wall).toFixed(1)} times faster than the plan's ${plan.wall.toFixed(1)} s`;
  return floor
    ? `${(wall / floor.wall).toFixed(1)} times the floor's time, ${(cpu / floor.cpu).toFixed(1)} times its CPU`
    : '';
}

row('Estate', 'Requests', 'Replies, MB', 'Wall, s', 'CPU, s', 'Peak, MB', 'Compared');
row(...Array(7).fill('---'));
for (const name of Object.keys(CASES).filter(isWanted)) {
  const figures = await CASES[name]();
  const { requests, bytes, wall, cpu, megabytes } = figures;
  row(
    name,
    requests,
    (bytes / 1e6).toFixed(1),
    wall.toFixed(2),
    cpu.toFixed(2),
    megabytes.toFixed(0),
    comparison(figures),
  );
}

for (const name of [
  'shapes',
  'kubernetes-shapes',
  'commands',
  'reports',
  'history',
  'preview',
  'engine',
  'state-machine',
].filter(isWanted)) {
  console.log(`\n${name}`);
  execFileSync(process.execPath, [...process.execArgv, join(import.meta.dirname, `${name}.ts`)], { stdio: 'inherit' });
}
