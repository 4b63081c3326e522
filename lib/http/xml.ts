import { XMLParser } from 'fast-xml-parser';
import { SaxesParser } from 'saxes';
import type * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { shaped, unreadable } from './replies.ts';
import type { HttpReply } from './types.ts';

/** Parsing takes about 17 times a document's size in memory. */
const MOST_XML_CHARACTERS = 64 * 2 ** 20;
const MOST_DEPTH = 100;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  ignoreDeclaration: true,
  ignorePiTags: true,
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  maxNestedTags: MOST_DEPTH + 1,
  // Spelling out each element's path, which nothing here uses, takes a fifth of the time.
  jPath: false,
});

/** Picks the elements that nothing reads, by their name and attributes. They are left out with all that they hold. */
export type Unwanted = (name: string, attributes: Record<string, string>) => boolean;

/**
 * The content of the root element, whose name without its prefix must be `root`. All values are strings. Attributes
 * are `@name`, text beside them is `#text`, an empty element is `""`, and a list of one is its item: use `asList`.
 */
export function xmlOf<T>(reply: HttpReply, root: string, schema: z.ZodType<T>, isUnwanted?: Unwanted): T {
  if (reply.text.length > MOST_XML_CHARACTERS) {
    throw new DriftwallError(
      `The reply to ${reply.label} is past the XML limit of ${MOST_XML_CHARACTERS / 2 ** 20} MB.`,
    );
  }
  const { found, text } = validate(reply, isUnwanted);
  if (/^html$/i.test(found)) throw unreadable(reply, 'XML');
  if (found.replace(/^.*:/, '') !== root) {
    throw new DriftwallError(
      `${reply.label} answered with <${found}> where <${root}> was due. Check the target's url.`,
    );
  }
  return shaped(reply, parser.parse(text)[found], schema);
}

/**
 * fast-xml-parser takes a cut-off document for a shorter one, so a strict parser goes first. That one is several times
 * faster, so it also cuts out what is unwanted. Returns the root's name, and the text that is left.
 */
function validate(reply: HttpReply, isUnwanted?: Unwanted): { found: string; text: string } {
  const strict = new SaxesParser({ position: false, xmlns: false });
  const text = reply.text.trimStart();
  const kept: string[] = [];
  let [found, depth, keptFrom] = ['', 0, 0];
  /** The depth of the element that is being cut out. */
  let cutAt = 0;
  strict.on('doctype', (doctype) => {
    if (/^\s*html/i.test(doctype)) throw unreadable(reply, 'XML');
    throw new DriftwallError(`The reply to ${reply.label} has a DOCTYPE, which driftwall refuses.`);
  });
  strict.on('opentag', ({ name, attributes }) => {
    found ||= name;
    if (++depth > MOST_DEPTH) {
      throw new DriftwallError(`The reply to ${reply.label} is nested past the limit of ${MOST_DEPTH} levels.`);
    }
    if (cutAt > 0 || !isUnwanted?.(name, attributes)) return;
    // No attribute can hold a `<`.
    kept.push(text.slice(keptFrom, text.lastIndexOf('<', strict.position - 1)));
    cutAt = depth;
  });
  strict.on('closetag', () => {
    if (depth-- === cutAt) [keptFrom, cutAt] = [strict.position, 0];
  });
  strict.on('error', () => {
    throw unreadable(reply, 'XML');
  });
  strict.write(text).close();
  return { found, text: [...kept, text.slice(keptFrom)].join('') };
}
