import { isRecord } from '../estate/form.ts';
import { HIDDEN, type scrubber } from '../judge/sensitive.ts';

/** Keys whose values are driftwall's own words, or name a state or resource. */
const NEVER_SECRET =
  'part kind action direction role family bound type of field hash held digest severity effect target state address'.split(
    ' ',
  );

/**
 * Takes sensitive values out of what holds firewall parts, before it is stored. A hidden address becomes a group that
 * the model lacks, so that a verdict which depends on it is "may".
 */
export function redact<T>(data: T, scrub: ReturnType<typeof scrubber>): T {
  const scrubbed = scrub(data, NEVER_SECRET);
  if (scrubbed === data) return data;
  const isHidden = (text: unknown): boolean => String(text).includes(HIDDEN);
  return JSON.parse(JSON.stringify(scrubbed), (key, value) => {
    if (key === 'inside' && Array.isArray(value) && value.some(isHidden)) return undefined;
    if (!isRecord(value) || !Array.isArray(value.addresses) || !value.addresses.some(isHidden)) return value;
    const addresses = value.addresses.filter((address) => !isHidden(address));
    return { ...value, addresses, ...(value.part !== 'workload' && { groups: [value.groups ?? [], HIDDEN].flat() }) };
  });
}
