import { createHash } from 'node:crypto';
import { canonical } from '../json.ts';
import type { Finding } from './schema.ts';

function hash(json: string | Uint8Array): string {
  return createHash('sha256').update(json).digest('hex');
}

/** `subject` says what is at fault by what lasts: a state and address, or an object's key. Never a value or position. */
export function findingId(
  target: string,
  kind: Finding['kind'],
  check: string | undefined,
  ...subject: (string | undefined)[]
): string {
  return hash(canonical([target, kind, check, ...subject])).slice(0, 16);
}

export function digestOf(content: unknown): string {
  return digestOfJson(canonical(content));
}

/** For content that is already spelled as `canonical` would. */
export function digestOfJson(json: string | Uint8Array): string {
  return hash(json).slice(0, 8);
}
