import { unique } from '../../../collections.ts';
import { formatAddress, parseAddressRange } from '../../../firewall/addresses.ts';
import { LAST_PORT, parsePortRange } from '../../../firewall/ports.ts';
import { parseRequirement, type Selector } from '../selectors.ts';
import type { Box, Constraint, Coordinate, Filing, Point } from './search.ts';

/** The far end of a flow: an address, the name of a namespace that holds it, or `null` for any other namespace. */
export const PEER = 'peer';
export const PORT = 'port';

/** Whose labels a dimension stands for: the pod that a policy protects, the pod at the far end, or that pod's namespace. */
type Labelled = 'pod' | 'peer-pod' | 'peer-namespace';

/** The second is no valid label, so it differs from every value that a selector can name. */
const OTHER_VALUES = ['example', '<other>'];

export function labelled(owner: Labelled, selector: Selector): Box {
  return selector.map(parseRequirement).map(({ key, values, accepts }) => ({
    dimension: `${owner} ${key}`,
    samples: [null, ...values, ...OTHER_VALUES],
    accepts,
    filing: accepts(null) || values.length === 0 ? undefined : byValue(values),
  }));
}

function byValue(keys: readonly Coordinate[]): Filing {
  return { scheme: 'value', keyOf: (value) => value, keys };
}

export function labelsAt(point: Point, owner: Labelled): Record<string, string> {
  const entries = [...point].filter(([dimension, value]) => dimension.startsWith(`${owner} `) && value !== null);
  return Object.fromEntries(entries.map(([dimension, value]) => [dimension.slice(owner.length + 1), String(value)]));
}

/** IPv6 follows IPv4 on one line of numbers. */
const IPV6_START = 2n ** 32n;
const END = IPV6_START + 2n ** 128n;

function spansOf(ranges: readonly string[]): [first: bigint, last: bigint][] {
  return ranges.flatMap((text) => {
    const range = parseAddressRange(text);
    const start = range?.family === 6 ? IPV6_START : 0n;
    return range ? [[start + range.first, start + range.last]] : [];
  });
}

export function addressAt(value: bigint): string {
  return value < IPV6_START ? formatAddress(4, value) : formatAddress(6, value - IPV6_START);
}

export const EVERY_ADDRESS = ['0.0.0.0/0', '::/0'];

/** From the ranges set aside for documentation. */
const EXAMPLE_ADDRESSES = spansOf(['203.0.113.7', '198.51.100.7', '192.0.2.7', '2001:db8::7']).map(([first]) => first);

export function addresses(ranges: readonly string[], except: readonly string[] = []): Constraint {
  const [included, excluded] = [spansOf(ranges), spansOf(except)];
  const starts = [...included, ...excluded].flatMap(([first, last]) => [first, last + 1n]);
  const holds = (spans: typeof included, value: bigint): boolean =>
    spans.some(([first, last]) => first <= value && value <= last);
  return {
    dimension: PEER,
    samples: [...EXAMPLE_ADDRESSES, ...starts.map((start) => start + 1n), ...starts].filter((value) => value < END),
    accepts: (value) => typeof value === 'bigint' && holds(included, value) && !holds(excluded, value),
    filing: included[0] && included.length === 1 ? byPrefix(included[0]) : undefined,
  };
}

/** A span lies within two neighbouring blocks of its own size at most. */
function byPrefix([first, last]: [bigint, bigint]): Filing {
  const bits = BigInt((last - first).toString(2).length);
  const keyOf = (value: Coordinate): Coordinate => (typeof value === 'bigint' ? value >> bits : null);
  return { scheme: `prefix ${bits}`, keyOf, keys: unique([first, last].map(keyOf)) };
}

const outsides = new WeakMap<readonly string[], Constraint>();

export function outside(internal: readonly string[]): Constraint {
  const constraint = outsides.get(internal) ?? addresses(EVERY_ADDRESS, internal);
  outsides.set(internal, constraint);
  return constraint;
}

export function oneOf(dimension: string, values: readonly Coordinate[]): Constraint {
  return { dimension, samples: values, accepts: (value) => values.includes(value), filing: byValue(values) };
}

export function anything(dimension: string, samples: readonly Coordinate[]): Constraint {
  return { dimension, samples, accepts: () => true };
}

export const ANY_PEER = anything(PEER, [...addresses(EVERY_ADDRESS).samples, null]);
export const ANY_PORT = anything(PORT, ['tcp/22', 'tcp/443', 'udp/53', 'tcp/1', 'udp/1', 'sctp/1']);

/** A port's name means another number on each pod, so it matches only itself and the whole of its protocol. */
export function ports(spelled: readonly string[]): Constraint {
  const parsed = spelled.map((text) => {
    const [protocol, port = `1-${LAST_PORT}`] = text.split('/');
    return { text, protocol, range: parsePortRange(port) };
  });
  return {
    dimension: PORT,
    samples: parsed.flatMap(({ text, protocol, range }) =>
      range ? [range[0], range[1] + 1].filter((port) => port <= LAST_PORT).map((port) => `${protocol}/${port}`) : text,
    ),
    accepts(value) {
      const service = String(value);
      const port = Number(service.slice(service.indexOf('/') + 1));
      const [low, high] = port ? [port, port] : [1, LAST_PORT];
      return parsed.some(({ text, protocol, range }) =>
        range ? range[0] <= low && high <= range[1] && service.startsWith(`${protocol}/`) : text === value,
      );
    },
    filing: spelled.every((text) => /\/\d+$/.test(text)) ? byValue(spelled) : undefined,
  };
}
