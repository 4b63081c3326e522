import { printable } from '../text.ts';

const LONGEST_LINE = 400;
/** How many lines of each section are tried, until the message fits its service. */
const LINE_COUNTS = [20, 10, 5, 3, 2, 1, 0];

/** A digest or an alarm, which each channel puts in its own form. */
export interface Message {
  /** The same when the message is sent again. */
  id: string;
  /** It holds no name from a platform. */
  headline: string;
  link?: string;
  /** With at most `most` lines in each section. */
  wording(most: number): Wording;
  /** For a program: the body of the signed webhook. */
  data(): object;
}

/** Lines hold names from the platform, so a channel must send them as plain text. */
export interface Wording {
  sections: { title: string; lines: string[] }[];
  closing: string[];
}

/** Who would get a message on one channel now. */
export interface Listeners {
  /** A short hash for each. Absent when they cannot be found out. */
  ids?: string[];
  /** What the user should know about them. */
  caveat?: string;
}

/** The fullest form of the message that `fits`. */
export function fitted<T>(message: Message, compose: (wording: Wording) => T, fits: (form: T) => boolean): T {
  const forms = LINE_COUNTS.map((most) => compose(message.wording(most)));
  return forms.find(fits) ?? (forms.at(-1) as T);
}

/** One line that no mail or chat client turns into a link. */
export function inert(text: string): string {
  const characters = [...printable(text.slice(0, 2 * LONGEST_LINE)).replace(/(?<=https?):(?=\S)|(?<=www)\./gi, '[$&]')];
  return characters.length > LONGEST_LINE ? `${characters.slice(0, LONGEST_LINE).join('')}…` : characters.join('');
}
