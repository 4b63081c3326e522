import type { Assessment, Drift } from '../../../drift/types.ts';
import { flag, scalar, text } from '../../../estate/codecs.ts';
import type { Form } from '../../../estate/form.ts';
import { type Attributes, type FieldTable, nounOf } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { capitalize } from '../../../text.ts';
import { firstOf } from './fields.ts';

/** An object's own reply has a number where its query record has the word. */
const STATUS_WORDS = new Map([
  ['-1', 'FAILED_CREATION'],
  ['0', 'UNRESOLVED'],
  ['1', 'RESOLVED'],
  ['3', 'SUSPENDED'],
  ['4', 'POWERED_ON'],
  ['8', 'POWERED_OFF'],
  ['10', 'MIXED'],
]);

const FAILED_STATUSES = ['FAILED_CREATION', 'REALIZATION_FAILED'];
const OPEN_TASKS = ['queued', 'preRunning', 'running'];
const LONGEST_MESSAGE = 300;

function tasksOf(raw: Attributes): Attributes[] {
  return recordsAt(raw, 'xml.Tasks.Task');
}

function isBusy(raw: Attributes): boolean {
  return (
    tasksOf(raw).some((task) => OPEN_TASKS.includes(textAt(task, '@status'))) ||
    textAt(raw, 'record.@isBusy') === 'true'
  );
}

function failedTask(raw: Attributes): string | undefined {
  const task = tasksOf(raw).find((candidate) => candidate['@status'] === 'error');
  if (!task) return undefined;
  const message = textAt(task, 'Error.@message').slice(0, LONGEST_MESSAGE);
  return `${textAt(task, '@operationName') || 'a task'} failed${message && ` (${message})`}`;
}

/** How far the making of a vApp, VM or network got. These move on their own, so none is drift. */
export const progressFields = {
  status: {
    as: scalar('a status', '', (input) => STATUS_WORDS.get(input) ?? input),
    api: firstOf('xml.@status', 'json.status', 'record.@status'),
    compare: 'never',
  },
  busy: { as: flag, api: isBusy, compare: 'never' },
  failed_task: { as: text, api: failedTask, compare: 'never' },
} satisfies FieldTable;

/** With a task still running, an object is being made, not half made. */
export function isHalfMade({ status, busy, failed_task }: Form): boolean {
  return FAILED_STATUSES.includes(String(status)) || (!busy && (status === 'UNRESOLVED' || Boolean(failed_task)));
}

export function signsOf({ status, busy, failed_task }: Form): string[] {
  const isOdd = status === 'UNRESOLVED' || FAILED_STATUSES.includes(String(status));
  return [isOdd && `its status is ${status}`, failed_task, busy && 'a task is running'].flatMap((sign) =>
    sign ? String(sign) : [],
  );
}

/** Says of an unmanaged object that an apply may have left it. `further` are signs that only its type knows. */
export function assessLeftover({ kind, type, live }: Drift, further: readonly string[] = []): Assessment | undefined {
  if (kind !== 'unmanaged' || !live) return undefined;
  const isBeingMade = live.form.status === 'UNRESOLVED' && !isHalfMade(live.form);
  if (!isBeingMade && !isHalfMade(live.form) && further.length === 0) return undefined;
  const verdict = isBeingMade ? 'is still being made' : 'looks half made';
  return {
    title: `The ${nounOf(type)} ${live.name} is not in Terraform, and ${verdict}`,
    detail: `${capitalize([...signsOf(live.form), ...further].join('; '))}. An apply that stops halfway leaves this, and records nothing.`,
    fix: isBeingMade ? 'Wait for the task to end, then run this check again.' : undefined,
  };
}
