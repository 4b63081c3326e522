import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export type Family = 4 | 6;

/** Both ends are included. */
export interface AddressRange {
  family: Family;
  first: bigint;
  last: bigint;
}

const BITS = { 4: 32, 6: 128 } as const;

function parseAddress(text: string): AddressRange | undefined {
  // `isIP` refuses the short and octal spellings that ipaddr.js would take, such as "10" or "010.1".
  const family = isIP(text);
  if (family !== 4 && family !== 6) return undefined;
  const value = ipaddr
    .parse(text)
    .toByteArray()
    .reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return { family, first: value, last: value };
}

/** Reads an address, a CIDR (host bits are dropped) or `first-last`. */
export function parseAddressRange(text: string): AddressRange | undefined {
  const match = /^\s*([\da-f.:]+)\s*(?:\/(\d{1,3})|-\s*([\da-f.:]+))?\s*$/i.exec(text);
  const start = match?.[1] ? parseAddress(match[1]) : undefined;
  if (!match || !start) return undefined;
  const [, , prefix, endText] = match;
  if (endText !== undefined) {
    const end = parseAddress(endText);
    return end?.family === start.family && end.last >= start.first ? { ...start, last: end.last } : undefined;
  }
  if (prefix === undefined) return start;
  const hostBits = BITS[start.family] - Number(prefix);
  if (hostBits < 0) return undefined;
  const hostMask = (1n << BigInt(hostBits)) - 1n;
  return { family: start.family, first: start.first & ~hostMask, last: start.first | hostMask };
}

export function formatAddress(family: Family, value: bigint): string {
  const bytes = Buffer.from(value.toString(16).padStart(BITS[family] / 4, '0'), 'hex');
  return ipaddr.fromByteArray([...bytes]).toString();
}

/** The shortest spelling: an address, else a CIDR, else `first-last`. */
export function formatAddressRange({ family, first, last }: AddressRange): string {
  const start = formatAddress(family, first);
  if (first === last) return start;
  const hostMask = last - first;
  const isBlock = (hostMask & (hostMask + 1n)) === 0n && (first & hostMask) === 0n;
  return isBlock ? `${start}/${BITS[family] - hostMask.toString(2).length}` : `${start}-${formatAddress(family, last)}`;
}

/** Whether an address, or a whole range, lies in one of `ranges`. */
export function isWithin(text: string, ranges: readonly string[]): boolean {
  const inner = parseAddressRange(text);
  return ranges
    .map(parseAddressRange)
    .some((outer) => inner && outer?.family === inner.family && outer.first <= inner.first && inner.last <= outer.last);
}
