const ICMP_TYPES: Record<number, Map<string, number>> = {
  1: new Map(
    Object.entries({
      'echo-reply': 0,
      'destination-unreachable': 3,
      'source-quench': 4,
      redirect: 5,
      'echo-request': 8,
      'router-advertisement': 9,
      'router-solicitation': 10,
      'time-exceeded': 11,
      'parameter-problem': 12,
      'timestamp-request': 13,
      'timestamp-reply': 14,
      'address-mask-request': 17,
      'address-mask-reply': 18,
    }),
  ),
  58: new Map(
    Object.entries({
      'destination-unreachable': 1,
      'packet-too-big': 2,
      'time-exceeded': 3,
      'parameter-problem': 4,
      'echo-request': 128,
      'echo-reply': 129,
      'multicast-listener-query': 130,
      'multicast-listener-report': 131,
      'multicast-listener-done': 132,
      'router-solicitation': 133,
      'router-advertisement': 134,
      'neighbor-solicitation': 135,
      'neighbor-advertisement': 136,
      redirect: 137,
    }),
  ),
};

/** The ICMP type that a number or one of NSX's names stands for. `protocol` is 1, or 58 for ICMPv6. */
export function icmpTypeNamed(protocol: number, word: string): number | undefined {
  return /^\d+$/.test(word) ? Number(word) : ICMP_TYPES[protocol]?.get(word);
}
