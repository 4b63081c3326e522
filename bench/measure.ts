import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface Usage {
  wall: number;
  cpu: number;
  megabytes: number;
}

/** Runs a program to its end, and returns what it printed and the seconds that it took. */
export async function timed(file: string, args: string[], options: object) {
  const startedAt = performance.now();
  // A shell stands between, since Linux counts a parent's memory into the peak of the program that it starts.
  const child = spawn('/bin/sh', ['-c', '"$@"; exit', 'sh', file, ...args], {
    ...options,
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
  const [output, usage, [code]] = await Promise.all([text(child.stdout), text(child.stdio[3]), once(child, 'exit')]);
  return { output, usage, code, wall: (performance.now() - startedAt) / 1000 };
}

/** Runs a Node program as a whole process. `accept` throws on a wrong outcome. */
export async function measureNode(args: string[], options: object, accept = (_: string) => {}): Promise<Usage> {
  const preload = ['--require', join(import.meta.dirname, 'usage.cjs')];
  const { output, usage, code, wall } = await timed(process.execPath, [...preload, ...args], options);
  accept(output);
  if (code !== 0 && code !== 2) throw new Error(`${args[0]} exited with ${code}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
  return { wall, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

type Program = () => Promise<Partial<Usage>>;

/** Each program's median figures. They take turns, so that a slow spell of the machine slows them alike. */
export async function medianUsages(runs: number, programs: Program[]): Promise<Usage[]> {
  const measured = programs.map((): Partial<Usage>[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, program] of programs.entries()) measured[index].push(await program());
  }
  return measured.map((usages) => {
    const median = (key: keyof Usage) => usages.map((usage) => usage[key]).sort((a, b) => a - b)[runs >> 1];
    return { wall: median('wall'), cpu: median('cpu'), megabytes: median('megabytes') };
  });
}
