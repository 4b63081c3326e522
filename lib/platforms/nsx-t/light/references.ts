import { isIP } from 'node:net';
import { address } from '../../../estate/codecs.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { stringsIn } from '../../../json.ts';
import { idOf } from '../paths.ts';

/** Attributes that say where an object is, or hold what NSX keeps in another object. Its own reply need not have them. */
const KEPT_ELSEWHERE =
  /^(?:(?:parent|gateway|service|locale_service|site|pool|segment|policy|external_interface)_path|(?:bgp|redistribution|centralized)_config|(?:discovery|qos|security)_profile|allocation_ip|sites)$/;

export function isPolicyPath(text: unknown): text is string {
  return typeof text === 'string' && /^\/(?:infra|global-infra|orgs)\/./.test(text);
}

/** Prefix lengths and ranges are taken apart, since either side may keep their parts in separate fields. */
function addressesIn(text: string): string[] {
  return text
    .split(/[\s,/-]+/)
    .filter((word) => isIP(word) && /[1-9a-f]/i.test(word))
    .map((word) => address.parse(word));
}

/**
 * Returns a test for attributes whose name or shape in the API is not known. Whatever those are, the policy paths and
 * addresses that such an attribute holds must still be somewhere in the live object.
 */
export function lostReferenceTest({ children: _, ...live }: Attributes): (name: string, value: unknown) => boolean {
  const held = new Set(stringsIn(live).flatMap((text) => [text, ...addressesIn(text)]));
  const isLost = (text: string): boolean =>
    isPolicyPath(text)
      ? !held.has(text) && !held.has(idOf(text)) && !String(live.path).startsWith(`${text}/`)
      : addressesIn(text).some((each) => !held.has(each));
  return (name, value) => !KEPT_ELSEWHERE.test(name) && stringsIn(value).some(isLost);
}
