let listener: ((line: string) => void) | undefined;

/** Turns on `--verbose` for this process. */
export function traceTo(write: ((line: string) => void) | undefined): void {
  listener = write;
}

/** A line for `--verbose`. Users paste these into bug reports, so it must hold no secret. */
export function trace(line: string): void {
  listener?.(line);
}

/** `outcome` is a status, or the code of a failure. `startedAt` is from `performance.now()`. */
export function traceRequest(request: string, outcome: string | number, startedAt: number): void {
  trace(`${request} → ${outcome} in ${Math.round(performance.now() - startedAt)} ms`);
}
