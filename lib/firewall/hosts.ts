import { groupBy, unique } from '../collections.ts';
import { compareText } from '../text.ts';
import { type Family, parseAddressRange } from './addresses.ts';
import type { Workload } from './model.ts';

/** One address of a workload. */
export interface Host {
  /** The workload or, where the platform does not say whose the address is, each one that may have it. */
  owners: readonly Workload[];
  family: Family;
  /** See `addressKey`. Absent when the workload has no known address in this family. */
  key?: bigint;
  /** The same for all the hosts of workloads that share their addresses in this family. See shared-addresses.ts. */
  pool?: string;
}

export const FIRST_IPV6_KEY = 1n << 32n;

/** Puts both families on one line, IPv4 first. */
export function addressKey(family: Family, value: bigint): bigint {
  return family === 4 ? value : FIRST_IPV6_KEY + value;
}

export function familyOfKey(key: bigint): Family {
  return key < FIRST_IPV6_KEY ? 4 : 6;
}

function keysOf({ addresses }: Workload): bigint[] {
  // An interface's address may come with its prefix length.
  const parsed = addresses.flatMap((text) => parseAddressRange(text.replace(/[/%].*/, '')) ?? []);
  return unique(parsed.map(({ family, first }) => addressKey(family, first)));
}

export interface Hosts {
  /** In the order of their addresses. */
  addressed: (Host & { key: bigint })[];
  /** Workloads of a pool, then those with no known address at all, which are taken to speak IPv4. */
  unaddressed: Host[];
  /** Workloads as they would be with an address in the family that they lack. */
  latent: Host[];
}

export function hostsOf(workloads: readonly Workload[]): Hosts {
  const hosts: Hosts = { addressed: [], unaddressed: [], latent: [] };
  const pooled: Host[] = [];
  const sorted = workloads.toSorted((a, b) => compareText(a.name, b.name) || compareText(a.id, b.id));
  for (const sharers of groupBy(sorted, (one) => (one.addressesShared ? `${one.addresses}` : one)).values()) {
    const all = keysOf(sharers[0] as Workload);
    const each = sharers.map((workload) => [workload]);
    for (const family of [4, 6] as const) {
      const keys = all.filter((key) => familyOfKey(key) === family);
      const pool = sharers.length > 1 && keys.length > 1 ? `${family} ${sharers[0]?.id}` : undefined;
      if (pool) for (const key of keys) hosts.addressed.push({ owners: sharers, family, key, pool });
      for (const owners of each) {
        if (pool) pooled.push({ owners, family, pool });
        else if (keys.length > 0) for (const key of keys) hosts.addressed.push({ owners, family, key });
        else (all.length === 0 && family === 4 ? hosts.unaddressed : hosts.latent).push({ owners, family });
      }
    }
  }
  hosts.unaddressed = [...pooled, ...hosts.unaddressed];
  hosts.addressed.sort((a, b) => Number(a.key - b.key));
  // Within a family they are in the order of their addresses too, so that a subnet's workloads stay one run.
  const places = new Map(hosts.addressed.map(({ owners }, place) => [owners[0], place]));
  hosts.latent.sort((a, b) => a.family - b.family || (places.get(a.owners[0]) ?? -1) - (places.get(b.owners[0]) ?? -1));
  return hosts;
}
