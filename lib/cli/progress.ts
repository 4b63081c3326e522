import type { WriteStream } from 'node:tty';
import { printable } from '../text.ts';

export interface Progress {
  update(target: string, status: string): void;
  clear(): void;
}

/** One line that rewrites itself on a terminal, and nothing anywhere else. */
export function progressOn(stream: WriteStream): Progress {
  const statuses = new Map<string, string>();
  const show = (line: string): void => {
    if (stream.isTTY) stream.write(`\r\u001B[K${printable(line).slice(0, (stream.columns || 80) - 1)}`);
  };
  return {
    update(target, status) {
      if (status === 'done') statuses.delete(target);
      else statuses.set(target, `${target}: ${status}`);
      show([...statuses.values()].join(' · '));
    },
    clear: () => show(''),
  };
}
