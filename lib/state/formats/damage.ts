import type * as z from 'zod';
import { DriftwallError } from '../../errors.ts';

export function damaged(cause: string): DriftwallError {
  return new DriftwallError(`The state is corrupt: ${cause}. Restore its last good version.`);
}

/** Names the field that is wrong, never its value. */
export function parsePart<T>(schema: z.ZodType<T>, value: unknown, part: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const field = result.error.issues[0]?.path.findLast((step) => typeof step === 'string');
  throw damaged(field ? `${part} has no valid "${field}"` : `${part} is not an object`);
}
