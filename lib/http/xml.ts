import { XMLParser } from 'fast-xml-parser';
import { SaxesParser } from 'saxes';
import type * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { shaped, unreadable } from './replies.ts';
import { SparseTree, type Unwanted } from './sparse-tree.ts';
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

/**
 * The content of the root element, whose name without its prefix must be `root`. All values are strings. Attributes
 * are `@name`, text beside them is `#text`, an empty element is `""`, and a list of one is its item: use `asList`.
 * With `isUnwanted`, the same comes of one pass that skips those elements, for replies that are mostly unread.
 */
export function xmlOf<T>(reply: HttpReply, root: string, schema: z.ZodType<T>, isUnwanted?: Unwanted): T {
  if (reply.text.length > MOST_XML_CHARACTERS) {
    throw new DriftwallError(
      `The reply to ${reply.label} is past the XML limit of ${MOST_XML_CHARACTERS / 2 ** 20} MB.`,
    );
  }
  const sparse = isUnwanted && new SparseTree(isUnwanted);
  const found = validate(reply, sparse);
  if (/^html$/i.test(found)) throw unreadable(reply, 'XML');
  if (found.replace(/^.*:/, '') !== root) {
    throw new DriftwallError(
      `${reply.label} answered with <${found}> where <${root}> was due. Check the target's url.`,
    );
  }
  return shaped(reply, (sparse?.document ?? parser.parse(reply.text))[found], schema);
}

/** fast-xml-parser takes a cut-off document for a shorter one, so a strict parser goes first. Returns the root's name. */
function validate(reply: HttpReply, tree?: SparseTree): string {
  const strict = new SaxesParser({ position: false, xmlns: false });
  let root = '';
  let depth = 0;
  strict.on('doctype', (doctype) => {
    if (/^\s*html/i.test(doctype)) throw unreadable(reply, 'XML');
    throw new DriftwallError(`The reply to ${reply.label} has a DOCTYPE, which driftwall refuses.`);
  });
  strict.on('opentag', ({ name, attributes }) => {
    root ||= name;
    if (++depth > MOST_DEPTH) {
      throw new DriftwallError(`The reply to ${reply.label} is nested past the limit of ${MOST_DEPTH} levels.`);
    }
    tree?.open(name, attributes);
  });
  strict.on('closetag', ({ name }) => {
    depth--;
    tree?.close(name);
  });
  if (tree) for (const event of ['text', 'cdata'] as const) strict.on(event, (text) => tree.text(text));
  strict.on('error', () => {
    throw unreadable(reply, 'XML');
  });
  strict.write(reply.text.trimStart()).close();
  return root;
}
