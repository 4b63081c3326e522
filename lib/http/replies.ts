import type * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { MOST_DEPTH, nestsTooDeep } from '../nesting.ts';
import type { HttpReply } from './types.ts';

export function jsonOf<T>(reply: HttpReply, schema: z.ZodType<T>): T {
  if (nestsTooDeep(reply.text)) {
    throw new DriftwallError(`The reply to ${reply.label} is nested past the limit of ${MOST_DEPTH} levels.`);
  }
  let value: unknown;
  try {
    value = JSON.parse(reply.text);
  } catch {
    throw unreadable(reply, 'JSON');
  }
  return shaped(reply, value, schema);
}

/** The parser's own message is dropped, since it quotes the reply. */
export function unreadable({ label, text }: HttpReply, format: string): DriftwallError {
  return new DriftwallError(
    /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html|head|body)/i.test(text.slice(0, 500))
      ? `${label} answered with an HTML page where ${format} was due. Check the url, and any proxy or login page in front of the manager.`
      : `The reply to ${label} is cut off or is not ${format}. Check the url and the network path, then run again.`,
  );
}

export function shaped<T>({ label }: Pick<HttpReply, 'label'>, value: unknown, schema: z.ZodType<T>): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const place = result.error.issues[0]?.path.join('.') || 'its top level';
  throw new DriftwallError(
    `The reply to ${label} has a shape that driftwall does not know, at ${place}. Check the url and kind of the target.`,
  );
}
