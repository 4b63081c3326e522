import { isIP } from 'node:net';
import { address } from '../../../estate/codecs.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, isRecord, stringsIn } from '../../../json.ts';
import { idOf } from '../paths.ts';
import { isSecret, mayBeDefault } from './values.ts';

/** Attributes that say where an object is, or hold what NSX keeps in another object. Its own reply need not have them. */
const KEPT_ELSEWHERE =
  /^(?:(?:parent|gateway|service|locale_service|site|pool|segment|policy|external_interface)_path|(?:bgp|redistribution|centralized)_config|(?:discovery|qos|security)_profile|allocation_ip|sites)$/;

export function isPolicyPath(text: string): boolean {
  return /^\/(?:infra|global-infra|orgs)\/./.test(text);
}

/** Prefix lengths and ranges are taken apart, since either side may keep their parts in separate fields. */
function addressesIn(text: string): string[] {
  return text
    .split(/[\s,/-]+/)
    .filter((word) => isIP(word) && /[1-9a-f]/i.test(word))
    .map((word) => address.parse(word));
}

/**
 * Returns a test for attributes that the live object lacks. NSX leaves out what was cleared, but the API may also just
 * name or shape the attribute differently. In that case, its policy paths, addresses and free text are still somewhere
 * in the object.
 */
export function lossTest({ children: _, ...live }: Attributes): (name: string, value: unknown) => boolean {
  const texts = stringsIn(live);
  const held = new Set(texts.flatMap((text) => [text, ...addressesIn(text)]));
  const allText = texts.join('\n').toLowerCase();
  const isLost = (text: string, isSetting: boolean): boolean => {
    if (isPolicyPath(text))
      return !held.has(text) && !held.has(idOf(text)) && !String(live.path).startsWith(`${text}/`);
    const addresses = addressesIn(text);
    if (addresses.length > 0) return addresses.some((each) => !held.has(each));
    return (
      isSetting && /[a-z]/.test(text) && !mayBeDefault(text) && !held.has(text) && !allText.includes(text.toLowerCase())
    );
  };
  return (name, value) => {
    // Ids may be the provider's own, and blocks may hold secrets.
    const isSetting = !/_ids?$/.test(name) && !asList(value).some(isRecord);
    return !KEPT_ELSEWHERE.test(name) && !isSecret(name) && stringsIn(value).some((text) => isLost(text, isSetting));
  };
}
