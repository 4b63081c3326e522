import type { Finding, Problem, Report } from '../schema.ts';

const CODE_INDENT = /^ {4}/;

export interface FixParagraph {
  isCode: boolean;
  lines: string[];
}

export function fixParagraphs(fix: string): FixParagraph[] {
  return fix.split(/\n{2,}/).map((paragraph) => {
    const lines = paragraph.split('\n');
    const isCode = lines.every((line) => CODE_INDENT.test(line));
    return { isCode, lines: isCode ? lines.map((line) => line.replace(CODE_INDENT, '')) : lines };
  });
}

/** "prod-nsx: the login was refused", naming the state only where the message does not. */
export function problemText({ target, state, message }: Problem): string {
  return [target, state && !message.includes(state) && state, message].filter(Boolean).join(': ');
}

/** "3 of 12 in shop" */
export function placeText({ name, position, of }: NonNullable<Finding['place']>): string {
  return position && of ? `${position} of ${of} in ${name}` : name;
}

/** Absent for a run that covered every target and state. */
export function narrowingText({ run: { narrowedTo } }: Report): string | undefined {
  if (!narrowedTo) return undefined;
  const names = [...(narrowedTo.targets ?? []), ...(narrowedTo.states ?? [])];
  return `This run was narrowed to ${names.join(', ')}. It says nothing about the rest.`;
}

/** "2027-01-04 02:00 UTC" */
export function timeText(time: string): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? time : date.toISOString().replace(/T(\d\d:\d\d).*/, ' $1 UTC');
}

/** "admin, 2027-01-04 02:00 UTC" */
export function editorText({ user, at }: NonNullable<Finding['changedBy']>): string {
  return at ? `${user}, ${timeText(at)}` : user;
}
