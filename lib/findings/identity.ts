import { createHash } from 'node:crypto';
import { canonical } from '../json.ts';
import type { Finding } from './schema.ts';

function hash(value: unknown): string {
  return createHash('sha256').update(canonical(value)).digest('hex');
}

/** `subject` says what is at fault by what lasts: a state and address, or an object's key. Never a value or position. */
export function findingId(
  target: string,
  kind: Finding['kind'],
  check: string | undefined,
  ...subject: (string | undefined)[]
): string {
  return hash([target, kind, check, ...subject]).slice(0, 16);
}

export function digestOf(content: unknown): string {
  return hash(content).slice(0, 8);
}
