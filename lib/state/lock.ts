import * as z from 'zod';
import { parseJson } from './json.ts';

const label = z
  .string()
  .transform((text) => text.replace(/\p{C}/gu, '').slice(0, 100))
  .catch('');

const lockSchema = z.object({ ID: label, Operation: label, Who: label, Created: label });

/** Says who holds a lock and since when, from the record that Terraform keeps of it. */
export function describeLock(record: string): string {
  const { ID, Operation, Who, Created } = lockSchema.parse(parseJson(record.slice(0, 10_000)) ?? {});
  const details = [
    Who && ` by ${Who}`,
    Operation && ` (${Operation.replace('OperationType', '').toLowerCase()})`,
    Created && ` since ${Created.replace(/\.\d+/, '')}`,
  ];
  const id = /^[\w-]+$/.test(ID) ? ID : 'LOCK_ID';
  return `The state is locked${details.join('')}. Run again when that run ends; if it died, run "terraform force-unlock ${id}".`;
}
