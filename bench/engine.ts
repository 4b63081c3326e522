// npx tsx bench/engine.ts [CASE...]
// Times the firewall engine in CPU seconds. Each case runs in a process of its own, so that its peak memory is its own.
import { execFileSync } from 'node:child_process';
import { PRIVATE_RANGES } from '../lib/config/schema.ts';
import { FirewallEngine } from '../lib/firewall/engine.ts';
import { gapsIn } from '../lib/firewall/gaps.ts';
import type { Part } from '../lib/firewall/model.ts';
import { shadowsIn } from '../lib/firewall/shadowing.ts';
import { generateModel, type Shape } from './firewall-model.ts';

type Figures = Record<string, number>;

function cpuSeconds(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1e4) / 100;
}

function decided(answers: Iterable<{ undecided: boolean }>): void {
  if ([...answers].some(({ undecided }) => undecided)) throw new Error('A search ran out of budget.');
}

function resolveNames(engine: FirewallEngine): void {
  for (const { sources, destinations, appliesTo, services } of engine.partsOf('rule')) {
    for (const list of [sources, destinations, appliesTo]) engine.catalog.endpoints(list);
    engine.catalog.services(services);
  }
}

function measure(shape: Shape, handMade: number): Figures {
  const engine = new FirewallEngine(generateModel(shape), { internal: PRIVATE_RANGES });
  const rules = engine.partsOf('rule').filter(({ role }) => !role);
  const edited = Array.from({ length: handMade }, (_, at) => rules[Math.floor((at * rules.length) / handMade)] as Part);
  const anyPacket = { from: 0n, to: 1n, service: 0n, sourcePort: 1n };
  return {
    sets: cpuSeconds(() => resolveNames(engine)),
    index: cpuSeconds(() => engine.filters.flatMap(({ stages }) => stages.map((stage) => stage.read(anyPacket)))),
    shadowing: cpuSeconds(() => decided(engine.filters.flatMap((filter) => [...shadowsIn(engine, filter)]))),
    exposure: cpuSeconds(() => decided(engine.filters.map((filter) => gapsIn(engine, filter)))),
    edits: handMade,
    'each edit': cpuSeconds(() => decided(edited.map((rule) => engine.effectOf({ removed: [rule], added: [] })))),
    'all at once': cpuSeconds(() => decided(engine.jointEffectOf({ removed: edited, added: [] }).values())),
    'peak MB': Math.round(process.resourceUsage().maxRSS / 1024),
  };
}

// A default that allows is the costly case for exposure: each workload then needs a packet of its own.
const OPEN = { workloads: 5000, broad: 0.1, byDefault: 'allow' } as const;

const CASES: Record<string, () => Figures> = {
  '1k': () => measure({ ...OPEN, rules: 1000 }, 100),
  '10k': () => measure({ ...OPEN, rules: 10_000 }, 100),
  '10k-broad': () => measure({ ...OPEN, rules: 10_000, broad: 0.3 }, 100),
  '100k': () => measure({ ...OPEN, rules: 100_000 }, 100),
  'hand-made': () => measure({ ...OPEN, rules: 4000, byDefault: 'deny' }, 1500),
};

const [first, second = ''] = process.argv.slice(2);
if (first === '--child') {
  console.log(JSON.stringify(CASES[second]?.() ?? {}));
} else {
  const run = (name: string): Figures =>
    JSON.parse(
      execFileSync(process.execPath, [...process.execArgv, import.meta.filename, '--child', name], {
        encoding: 'utf8',
      }),
    );
  const names = first ? process.argv.slice(2) : Object.keys(CASES);
  console.table(Object.fromEntries(names.map((name) => [name, run(name)])));
}
