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
  const child = spawn(file, args, { ...options, stdio: ['ignore', 'pipe', 'inherit', 'pipe'] });
  const [output, usage, [code]] = await Promise.all([text(child.stdout), text(child.stdio[3]), once(child, 'exit')]);
  return { output, usage, code, wall: (performance.now() - startedAt) / 1000 };
}

/** The median of several runs of a Node program, each a whole process. `accept` throws on a wrong outcome. */
export async function measureNode(
  args: string[],
  options: object,
  runs: number,
  accept = (_: string) => {},
): Promise<Usage> {
  const usages: Usage[] = [];
  for (let run = 0; run < runs; run++) {
    const preload = ['--require', join(import.meta.dirname, 'usage.cjs')];
    const { output, usage, code, wall } = await timed(process.execPath, [...preload, ...args], options);
    accept(output);
    if (code !== 0 && code !== 2) throw new Error(`${args[0]} exited with ${code}`);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
    usages.push({ wall, cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 });
  }
  const medianOf = (key: keyof Usage) => median(usages.map((usage) => usage[key]));
  return { wall: medianOf('wall'), cpu: medianOf('cpu'), megabytes: medianOf('megabytes') };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
