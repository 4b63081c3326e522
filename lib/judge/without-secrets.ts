import { digestOf } from '../findings/identity.ts';
import type { Flow } from '../findings/schema.ts';
import { parseAddressRange } from '../firewall/addresses.ts';
import type { FirewallModel, Traffic } from '../firewall/model.ts';
import { isRecord, mapLeaves } from '../json.ts';
import { widenedWhereHidden } from './hidden-paths.ts';
import { HIDDEN, type Secrets } from './secrets.ts';

/** Keys whose values are driftwall's own words and ids, or name a target, state, team or resource. */
const NEVER_SECRET = new Set([
  ...['target', 'state', 'states', 'teams', 'kind', 'type', 'check', 'cause', 'digest', 'severity', 'effect'],
  ...['ownership', 'part', 'action', 'direction', 'role', 'bound', 'of', 'field', 'hash', 'held', 'status', 'pack'],
  ...['verdict', 'findings', 'controls', 'at', 'expires', 'shown'],
]);

/** Copies findings, or anything else that people are shown, with each sensitive value masked. */
export function withoutSecrets<T>(data: T, secrets: Secrets): T {
  return secrets.isEmpty ? data : mapLeaves(data, (value, key, holder) => maskedLeaf(value, key, holder, secrets));
}

function maskedLeaf(value: unknown, key: string, holder: unknown, secrets: Secrets): unknown {
  if (typeof value === 'number') return key === 'sourcePort' && secrets.hasPort(value) ? undefined : value;
  if (typeof value !== 'string' || NEVER_SECRET.has(key)) return value;
  if (key === 'id' && isRecord(holder) && ('digest' in holder || 'pack' in holder)) return value;
  // A Terraform address cannot hold a sensitive value, but a public address goes by the same key.
  if (key === 'address' && !parseAddressRange(value)) return value;
  if (key === 'ip' && secrets.givesAway(holder as Flow['from'])) return HIDDEN;
  if (key !== 'fix' || !isRecord(holder) || typeof holder.address !== 'string') return secrets.mask(value);
  // The address must stay, for the command in a fix to work as pasted.
  return value
    .split(holder.address)
    .map((piece) => secrets.mask(piece))
    .join(holder.address);
}

/** An id with a secret in it must still differ from every other, so it gains a few digits of its hash. */
export function maskedId(id: string, secrets: Secrets): string {
  const masked = secrets.mask(id);
  return masked === id ? id : `${masked}#${idHash(id)}`;
}

/** The hash that `maskedId` added, if it did. */
export function hashIn(id: string): string | undefined {
  return id.includes(HIDDEN) ? /#([\da-f]{6})$/.exec(id)?.[1] : undefined;
}

export function idHash(id: string): string {
  return digestOf(id).slice(0, 6);
}

/** A hidden address or port becomes a group or service that the model lacks, so that a verdict on it is "may". */
export function modelWithoutSecrets(model: FirewallModel, secrets: Secrets): FirewallModel {
  if (secrets.isEmpty) return model;
  const ids = new Set(model.map(({ id }) => id));
  const masked = mapLeaves(model, (value, key, holder) => {
    if (typeof value === 'number') return /port/i.test(key) && secrets.hasPort(value) ? HIDDEN : value;
    return ids.has(value as string) ? maskedId(value as string, secrets) : maskedLeaf(value, key, holder, secrets);
  });
  const isHidden = (text: unknown): boolean => String(text).includes(HIDDEN);
  const hasHiddenPort = ({ ports, sourcePorts }: Traffic): boolean => isHidden([ports, sourcePorts]);

  return JSON.parse(JSON.stringify(masked.map(widenedWhereHidden)), (key, value) => {
    if (key === 'inside') return isHidden(value) ? undefined : value;
    if (value?.traffic?.some?.(hasHiddenPort)) {
      const traffic = value.traffic.filter((each: Traffic) => !hasHiddenPort(each));
      return { ...value, traffic, services: [...(value.services ?? []), HIDDEN] };
    }
    if (!value?.addresses?.some?.(isHidden)) return value;
    const addresses = value.addresses.filter((address: string) => !isHidden(address));
    return { ...value, addresses, ...(value.part !== 'workload' && { groups: [...(value.groups ?? []), HIDDEN] }) };
  });
}
