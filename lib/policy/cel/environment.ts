import { CelScalar, type CelValue, celEnv, celFunc, celMethod, isCelList, isCelMap, mapType } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import { RE2JS } from '@bufbuild/re2';
import { cached } from '../../collections.ts';
import { DriftwallError } from '../../errors.ts';
import { type AddressRange, parseAddressRange } from '../../firewall/addresses.ts';
import { RULE_METHODS } from '../views/rule-fields.ts';
import { Evaluation } from './evaluation.ts';

const { BOOL, DYN, STRING } = CelScalar;
const FIELDS = mapType(STRING, DYN);

/** The extension's functions, less those whose result can be far longer than what they are given. */
const STRING_FUNCTIONS = ['charAt', 'indexOf', 'lastIndexOf', 'lowerAscii', 'upperAscii', 'split', 'substring', 'trim'];

/** Counts the size of its argument against the cost limit, and returns it. No user can write this name. */
export const SPEND = '@spend';

const patterns = new Map<string, RE2JS>();

/** RE2 takes time in step with the text, whatever the pattern. */
export function patternOf(text: string): RE2JS {
  try {
    return cached(patterns, text, () => RE2JS.compile(text));
  } catch {
    throw new DriftwallError(
      'matches takes an RE2 pattern: no look-around, no back-references, and at most 1000 repeats.',
    );
  }
}

export function cidrOf(text: string): AddressRange {
  const range = parseAddressRange(text);
  if (!range) throw new DriftwallError('inCidr needs an address, a CIDR or first-last on both sides.');
  return range;
}

function inCidr(inner: string, outer: string): boolean {
  const [part, whole] = [cidrOf(inner), cidrOf(outer)];
  return part.family === whole.family && whole.first <= part.first && part.last <= whole.last;
}

/** Nested items count too: a list can hold itself twice at every level, and comparing it visits them all. */
function spendOnItems(value: CelValue): void {
  if (!isCelList(value) && !isCelMap(value)) return;
  Evaluation.current.spend(value.size);
  for (const item of isCelMap(value) ? value.values() : value) spendOnItems(item);
}

export const environment = celEnv({
  re2: { compile: (pattern) => Evaluation.current.guard(() => patternOf(pattern)) },
  funcs: [
    ...strings.filter(({ name }) => STRING_FUNCTIONS.includes(name)),
    celMethod('inCidr', STRING, [STRING], BOOL, function (cidr) {
      return Evaluation.current.guard(() => inCidr(this, cidr));
    }),
    celFunc('lookUp', [STRING, STRING], FIELDS, (type, key) => Evaluation.current.lookUp(type, key)),
    ...[...RULE_METHODS.keys()].map((name) =>
      celMethod(name, FIELDS, [STRING], BOOL, (argument) => Evaluation.current.ask(name, argument)),
    ),
    celFunc(SPEND, [DYN], DYN, (value) => {
      if (typeof value === 'string' || value instanceof Uint8Array) Evaluation.current.spend(value.length);
      spendOnItems(value);
      return value;
    }),
  ],
});
