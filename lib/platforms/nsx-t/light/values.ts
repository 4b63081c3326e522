import { address, commaSeparated } from '../../../estate/codecs.ts';
import { asList, isRecord, isUnset } from '../../../json.ts';

/** NSX leaves these out of its replies, or blanks or masks them. */
export function isSecret(name: string): boolean {
  return /password|passphrase|secret|psk|token|(?:^|_)key(?:_id)?$|certificates?$/.test(name);
}

const CONSTANT = /^[A-Z][A-Z\d_]*$/;

/** A VPN rule's `sources` are text in state, and `{subnet}` objects in the API. */
export function unwrapped(item: unknown): unknown {
  const values = isRecord(item) ? Object.values(item) : [];
  return values.length === 1 && typeof values[0] === 'string' ? values[0] : item;
}

function itemsOf(value: unknown): string[] {
  return asList(value)
    .filter((item) => !isUnset(item))
    .map((item) => address.parse(String(item)))
    .filter((item) => item.toUpperCase() !== 'ANY');
}

/** What NSX may fill in by itself, for a setting that the configuration never gave. */
export function mayBeDefault(item: string): boolean {
  return CONSTANT.test(item) || /^(?:true|false|\d+)$/.test(item) || /\/default(?:-[^/]*)?$/.test(item);
}

/** Takes NSX's spelling of a constant that state has in another letter case. */
function inSpellingOf(found: ReadonlySet<string>, item: string): string {
  const constant = item.toUpperCase();
  return !found.has(item) && CONSTANT.test(constant) && found.has(constant) ? constant : item;
}

/**
 * Whether plain values, or lists of them, differ. Unless the object was saved since state recorded it, a value that
 * only one side has is one that the provider does not read or write.
 */
export function valuesDiffer(name: string, recorded: unknown, live: unknown, wasSaved: boolean): boolean {
  const isList = Array.isArray(recorded);
  const [wanted = [], found = []] = [recorded, live].map((value) => itemsOf(isList ? commaSeparated(value) : value));
  const isWithheld = found.every((item) => /^\*+$/.test(item));
  if (isSecret(name) && (!wasSaved || wanted.length === 0 || isWithheld)) return false;
  // State spells a number or a flag that is unset as 0 or false.
  if (found.length === 0) return wasSaved && wanted.some((item) => item !== '0' && item !== 'false');
  if (!wasSaved && wanted.every((item) => item === '0')) return false;
  if (wanted.length === 0) return (isList && !name.endsWith('_paths')) || !found.every(mayBeDefault);

  const held = new Set(found);
  const expected = new Set(wanted.map((item) => inSpellingOf(held, item)));
  // Of some lists, the provider records only the first item.
  return [...expected].some((item) => !held.has(item)) || (isList && expected.size !== held.size);
}
