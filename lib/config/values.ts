import { isIP } from 'node:net';
import * as z from 'zod';

/** One of `words`, in any letter case. */
export function word<const W extends readonly [string, ...string[]]>(words: W): z.ZodType<W[number], unknown> {
  return z.preprocess((input) => (typeof input === 'string' ? input.trim().toLowerCase() : input), z.enum(words));
}

/** A list, or its only item written without brackets. A key with nothing after it is an empty list. */
export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[], unknown> {
  return z.union([z.array(item), item.transform((only) => [only]), z.null().transform((): T[] => [])]);
}

export const proxyUrl = z
  .string()
  .trim()
  .refine((url) => URL.canParse(url) && /^https?:\/\//i.test(url), 'expected a URL such as http://proxy:3128');

function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || (isIP(hostname) === 4 && hostname.startsWith('127.'));
}

/** Why credentials must not be sent to this URL, if they must not. */
export function urlFault(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['https:', 'http:'].includes(url.protocol)) return 'expected a URL such as https://nsx.example.com';
  if (url.protocol === 'http:' && !isLoopback(url)) return 'plain http:// is accepted only for loopback; use https://';
  if (url.username || url.password) return 'the URL must not hold a user name or password';
  return undefined;
}
