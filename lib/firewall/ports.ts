/** Both ends are included. */
export type PortRange = readonly [first: number, last: number];

export const LAST_PORT = 65_535;

/** Reads `443` or `9000-9010`. */
export function parsePortRange(text: string): PortRange | undefined {
  const match = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(text);
  if (!match) return undefined;
  const first = Number(match[1]);
  const last = Number(match[2] ?? match[1]);
  return first <= last && last <= LAST_PORT ? [first, last] : undefined;
}

export function formatPortRange([first, last]: PortRange): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

export function mergePortRanges(ranges: readonly PortRange[]): PortRange[] {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}
