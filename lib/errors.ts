import { trace } from './trace.ts';

/** A failure whose message names the cause and the cure, holds no secret, and is shown as it is. */
export class DriftwallError extends Error {
  override name = 'DriftwallError';
}

/** Other errors can quote the input that broke them, secrets included, so only their class and origin are shown. */
export function describeError(error: unknown): string {
  if (error instanceof DriftwallError) return error.message;
  if (!(error instanceof Error)) return 'driftwall failed unexpectedly. Please report this as a bug.';
  const frames = framesOf(error);
  for (const line of [`Unexpected ${error.name}`, ...frames]) trace(line);
  const origin = /^\s+at (?:async )?([\w.$]+) \(/m.exec(frames.join('\n'))?.[1];
  return `driftwall failed unexpectedly (${error.name}${origin ? ` in ${origin}` : ''}). Please report this as a bug.`;
}

/** A stack begins with the message, which can run to several lines that look like frames. */
function framesOf({ stack = '', message }: Error): string[] {
  const lines = stack.split('\n').slice(message.split('\n').length);
  return lines.filter((line) => /^\s+at /.test(line));
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
