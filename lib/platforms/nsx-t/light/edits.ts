import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../collections.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, canonical, isRecord, isUnset, pick } from '../../../json.ts';
import { type Tag, tagSet } from '../types/common.ts';
import { counterpartOf } from './counterpart.ts';
import { lossTest } from './losses.ts';
import { unwrapped, valuesDiffer } from './values.ts';

/** Terraform's and NSX's own records, which are not settings. */
const BOOKKEEPING = new Set(['id', 'nsx_id', 'path', 'revision', 'rule_id', 'context', 'ignore_tags', 'timeouts']);

/** Lists of blocks in which the first match wins. Only their order counts, not their numbers. */
const ORDERED = new Set(['rule', 'entry', 'prefix', 'l7_access_entry']);

interface Terms {
  /** Whether the object was saved since state recorded it. */
  wasSaved: boolean;
  /** Whether a tag is Terraform's to keep. */
  counts(tag: Tag): boolean;
}

/** Attribute by attribute: `undefined` where the live object has nothing that can be compared with it. */
type Verdict = boolean | undefined;

/** The names of the attributes of a resource that has no field table, which its live object no longer agrees with. */
export function editedAttributes(
  attributes: Attributes,
  live: Attributes,
  isForeign: (scope: string) => boolean,
): string[] {
  const ignored = asList(pick(attributes, 'ignore_tags.0.scopes'));
  const terms: Terms = {
    wasSaved: String(attributes.revision) !== String(live._revision),
    counts: ({ scope }) => !ignored.includes(scope) && !isForeign(scope),
  };
  const hasLost = terms.wasSaved ? lossTest(live) : () => false;
  return Object.keys(attributes)
    .filter((name) => !BOOKKEEPING.has(name))
    .filter((name) => {
      const verdict = attributeDiffers(name, attributes[name], live, terms);
      // Within blocks, too, a key may go by another name.
      const isSettled = verdict !== undefined && (name === 'tag' || !asList(attributes[name]).some(isRecord));
      return verdict || (!isSettled && hasLost(name, attributes[name]));
    })
    .sort();
}

function attributeDiffers(name: string, recorded: unknown, live: Attributes, terms: Terms): Verdict {
  if (name === 'tag' && !asList(recorded).some((item) => typeof item === 'string')) {
    const [wanted, found] = [recorded, live.tags].map((tags) => tagSet.parse(tags).filter(terms.counts));
    return !isDeepStrictEqual(wanted, found);
  }
  // NSX names an object that has no name after its id.
  if (name === 'display_name' && isUnset(recorded)) return false;
  const found = name === 'description' ? (live.description ?? '') : counterpartOf(name, live);
  if (found === undefined) return undefined;

  const [wanted, items] = [asList(recorded), asList(found)];
  if (wanted.some(isRecord))
    return items.every(isRecord) ? blocksDiffer(name, wanted.filter(isRecord), items, terms) : undefined;
  if (!items.some(isRecord)) return valuesDiffer(name, recorded, found, terms.wasSaved);
  // A single object where state has no block holds NSX's defaults.
  if (wanted.length === 0) return terms.wasSaved && Array.isArray(found);
  const plain = items.map(unwrapped);
  return plain.some(isRecord) ? undefined : valuesDiffer(name, recorded, plain, terms.wasSaved);
}

function blocksDiffer(name: string, blocks: Attributes[], items: Attributes[], terms: Terms): Verdict {
  const [first = {}] = blocks;
  if (items.length === 0) return terms.wasSaved || 'nsx_id' in first;
  const isAlike = items.some((item) => Object.keys(first).some((key) => counterpartOf(key, item) !== undefined));
  if (!isAlike) return undefined;
  if (blocks.length !== items.length) return true;
  if (!ORDERED.has(name)) return !allPair(blocks, items, terms);
  const [wanted, found] = [inSequence(blocks), inSequence(items)];
  return wanted.some(({ sequence_number: _, ...block }, index) => !agrees(block, found[index] ?? {}, terms));
}

function inSequence(items: readonly Attributes[]): Attributes[] {
  return items.toSorted((a, b) => Number(a.sequence_number ?? 0) - Number(b.sequence_number ?? 0));
}

function agrees(block: Attributes, item: Attributes, terms: Terms): boolean {
  // A rule has a revision of its own, and saving it does not save its policy.
  const wasSaved = terms.wasSaved || ('_revision' in item && Number(block.revision ?? 0) !== Number(item._revision));
  return Object.entries(block).every(
    ([name, value]) => BOOKKEEPING.has(name) || !attributeDiffers(name, value, item, { ...terms, wasSaved }),
  );
}

/** Whether each block has an item of its own, in any order. Items that spell the shared keys alike are tried first. */
function allPair(blocks: readonly Attributes[], items: readonly Attributes[], terms: Terms): boolean {
  const isPlain = (value: unknown): boolean => !isUnset(value) && typeof value !== 'object';
  const everywhere = [...blocks, ...items];
  const keys = Object.keys(blocks[0] ?? {}).filter((key) => everywhere.every((each) => isPlain(each[key])));
  const signatureOf = (each: Attributes): string => canonical(keys.map((key) => String(each[key])));
  const alike = new Map([...groupBy(items, signatureOf)].map(([signature, group]) => [signature, new Set(group)]));
  const free = new Set(items);
  return blocks.every((block) => {
    for (const candidates of [alike.get(signatureOf(block)) ?? [], free]) {
      for (const item of candidates) {
        if (!agrees(block, item, terms)) continue;
        alike.get(signatureOf(item))?.delete(item);
        return free.delete(item);
      }
    }
    return false;
  });
}
