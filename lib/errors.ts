/** A failure whose message names the cause and the cure, holds no secret, and is shown as it is. */
export class DriftwallError extends Error {
  override name = 'DriftwallError';
}

/** Other errors can quote the input that broke them, secrets included, so only their class and origin are shown. */
export function describeError(error: unknown): string {
  if (error instanceof DriftwallError) return error.message;
  if (!(error instanceof Error)) return 'driftwall failed unexpectedly. Please report this as a bug.';
  const origin = /\n\s+at (?:async )?([\w.$]+) \(/.exec(error.stack ?? '')?.[1];
  return `driftwall failed unexpectedly (${error.name}${origin ? ` in ${origin}` : ''}). Please report this as a bug.`;
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
