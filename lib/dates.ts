import dayjs from 'dayjs';
import customParseFormat from 'dayjs/plugin/customParseFormat.js';
import * as z from 'zod';
import { unique } from './collections.ts';
import { DriftwallError } from './errors.ts';

dayjs.extend(customParseFormat);

const DAY_MS = 24 * 60 * 60 * 1000;
const SPELLINGS = [
  'YYYY M D',
  'YYYYMMDD',
  'D M YYYY',
  'M D YYYY',
  'D MMM YYYY',
  'D MMMM YYYY',
  'MMM D YYYY',
  'MMMM D YYYY',
];
const TIME_OF_DAY = /[T\s]\d{1,2}:\d{2}.*$/i;

/** A day in any spelling that can mean only one. It comes out as YYYY-MM-DD. */
export const daySchema = z.string().transform((text, context): string => {
  const [day, other] = readingsOf(text);
  if (day && !other) return day;
  context.addIssue(
    day
      ? `this could mean ${day} or ${other}; write it as YYYY-MM-DD`
      : 'expected a date written as YYYY-MM-DD, such as 2027-03-01',
  );
  return z.NEVER;
});

const CLOCK = /^[T\s](\d{1,2}):(\d{2})(?::(\d{2})(\.\d+)?)?\s*(?:Z|UTC|([+-]\d{2}):?(\d{2})?)?\s*$/i;

/**
 * The last instant of the day, minute or second that `text` names, in UTC unless it gives an offset. Nothing when it
 * is no date. It throws when the date could mean two days.
 */
export function momentOf(text: string): Date | undefined {
  const [day, other] = readingsOf(text.trim());
  if (other) throw new DriftwallError(`${text} could mean ${day} or ${other}. Write it as YYYY-MM-DD.`);
  const clock = CLOCK.exec(TIME_OF_DAY.exec(text.trim())?.[0] ?? ' 23:59');
  if (!day || !clock) return undefined;
  const [, hour = '', minute, second = '59', fraction = '.999', offsetHours = '+00', offsetMinutes = '00'] = clock;
  const moment = new Date(
    `${day}T${hour.padStart(2, '0')}:${minute}:${second}${fraction}${offsetHours}:${offsetMinutes}`,
  );
  return Number.isNaN(moment.getTime()) ? undefined : moment;
}

function readingsOf(text: string): string[] {
  if (z.regexes.date.test(text)) return [text];
  const words = text
    .replace(TIME_OF_DAY, '')
    .toLowerCase()
    .split(/[\s,./-]+/)
    .filter(Boolean)
    .map(plainWord);
  const readings = SPELLINGS.map((spelling) => dayjs(words.join(' '), spelling, true));
  return unique(readings.filter((reading) => reading.isValid()).map((reading) => reading.format('YYYY-MM-DD')));
}

/** "03" and "3rd" become "3", and "march" becomes "March". */
function plainWord(word: string): string {
  return word.replace(/^0(?=\d$)|(?<=\d)(?:st|nd|rd|th)$/g, '').replace(/^[a-z]/, (first) => first.toUpperCase());
}

/** The UTC day, as YYYY-MM-DD, that lies `days` after `time`. */
export function dayOf(time: Date, days = 0): string {
  return daysAfter(time, days).toISOString().slice(0, 10);
}

export function daysAfter(time: Date, days: number): Date {
  return new Date(time.getTime() + days * DAY_MS);
}
