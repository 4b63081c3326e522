import ipaddr from 'ipaddr.js';

/** The length of the prefix that a dotted netmask stands for. */
export function prefixLengthOf(netmask: unknown): number | undefined {
  const mask = String(netmask);
  return ipaddr.IPv4.isValidFourPartDecimal(mask)
    ? (ipaddr.IPv4.parse(mask).prefixLengthFromSubnetMask() ?? undefined)
    : undefined;
}
