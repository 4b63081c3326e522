import { groupBy, unique } from '../collections.ts';
import type { WayIn } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import { boxAround } from './box.ts';
import { compareClauses, ruleOf } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import { endLabels, keyLabels, serviceLabels, spanLabels, type Vocabulary, workloadNames } from './labels.ts';
import { type Allowance, allowancesFor } from './listing.ts';
import type { Group } from './model.ts';
import { endsIn, type Selection } from './question.ts';
import { NOTHING, type Ranges, subtract } from './ranges.ts';
import { partsNamed } from './selectors.ts';

// The two lists of allowed traffic in words: `reach --list`, and what the outside can reach.

/** Traffic that one rule allows by one way in. A rule has several where earlier denies cut pieces out of it. */
export interface ListedWay {
  from: string[];
  to: string[];
  services: string[];
  rule?: string;
  ruleName?: string;
  /** In place of `rule`: why nothing denies it. */
  reason?: string;
  via?: string;
  /** With `via`: the ports that traffic is sent to there. */
  viaServices?: string[];
  certain: boolean;
}

export interface Listing {
  ways: ListedWay[];
  /** A search ran out of budget, so there may be more. */
  undecided: boolean;
}

/** Past this many, workloads are told by their groups. */
const MOST_WORKLOADS = 50;

function vocabularyOf(
  engine: FirewallEngine,
  { rules, decider }: Allowance,
  side: 'from' | 'to',
  asked: Selection,
): Vocabulary {
  const { catalog, world } = engine;
  const lists = [...[decider && ruleOf(decider)].flatMap((one) => one ?? []), ...rules].flatMap((rule) =>
    side === 'from' ? [rule.sources] : [rule.destinations, rule.appliesTo],
  );
  const named = lists
    .flatMap((list) => (list === 'any' ? [] : (list.groups ?? [])))
    .flatMap((id) => catalog.find('group', id) ?? []);
  const ends = endsIn(asked[side]);
  const own = ends.flatMap((end) => (end.kind === 'group' ? (partsNamed(engine, 'group', end.name) as Group[]) : []));
  // Someone who asks about a VM wants to read its name, even where a group holds nothing else.
  const groups = ends.every(({ kind }) => kind === 'vm') ? [] : unique([...own, ...named]);
  return { catalog, outside: world.outside, anyone: world.routed, groups };
}

function reasonOf({ decider }: Allowance): string {
  if (!decider) return 'no firewall is on its path';
  const { kind, part } = decider;
  if (kind === 'unmodelled') return `${part.name}, which driftwall does not model`;
  return kind === 'excluded'
    ? `the exclusion ${part.name}`
    : kind === 'off'
      ? `${part.name} is off`
      : 'no rule matches';
}

/** Entries that read the same but for one list become one, as IPv4's and IPv6's often do. */
function joined<T extends object>(entries: readonly T[], lists: readonly (keyof T)[]): readonly T[] {
  return lists.reduce(
    (left, list) =>
      [...groupBy(left, (entry) => JSON.stringify({ ...entry, [list]: null })).values()].map((same) => ({
        ...(same[0] as T),
        [list]: unique(same.flatMap((entry) => entry[list] as string[])),
      })),
    entries,
  );
}

/** Traffic that stays within a VM meets no firewall, so a VM is no source of its own. */
function withoutItself(way: ListedWay): ListedWay {
  const [only, ...others] = way.to;
  const from = way.from.filter((label) => label !== only);
  return others.length === 0 && only?.startsWith('vm:') && from.length > 0 ? { ...way, from } : way;
}

function inRuleOrder(allowances: readonly Allowance[]): Allowance[] {
  return allowances.toSorted((a, b) =>
    a.decider && b.decider ? compareClauses(a.decider, b.decider) : Number(!a.decider) - Number(!b.decider),
  );
}

/** Every way in which some of the selected traffic is allowed. */
export function listWays(engine: FirewallEngine, selection: Selection): Listing {
  const { allowances, undecided } = allowancesFor(engine, selection);
  const ways = inRuleOrder(allowances).flatMap((allowance) => {
    const { decider, sent, traffic, isCertain } = allowance;
    const rule = decider && ruleOf(decider);
    const [sources, destinations] = (['from', 'to'] as const).map((side) =>
      vocabularyOf(engine, allowance, side, selection),
    );
    const door = sent.length > 0 ? boxAround(sent) : undefined;
    const entries = traffic.map(
      ({ from, to, service }): ListedWay => ({
        from: endLabels(sources as Vocabulary, from),
        to: endLabels(destinations as Vocabulary, to),
        services: serviceLabels(service),
        ...(rule ? { rule: rule.id, ruleName: rule.name } : { reason: reasonOf(allowance) }),
        ...(door && {
          via: keyLabels(engine.catalog.line.keysIn(door.to)).join(', '),
          viaServices: serviceLabels(door.service),
        }),
        certain: isCertain,
      }),
    );
    return joined(entries.map(withoutItself), ['from', 'to', 'services']);
  });
  return { ways, undecided };
}

/** Each address and port at which traffic from outside gets all the way in, or may. The platform's own DHCP is left out. */
export function waysFromOutside(engine: FirewallEngine): { ways: Omit<WayIn, 'target'>[]; undecided: boolean } {
  const { catalog } = engine;
  const { line } = catalog;
  const selection: Selection = { from: { kind: 'outside' } };
  const { allowances, undecided } = allowancesFor(engine, selection);
  const ways = allowances.flatMap((allowance) => {
    const { decider, carriers, sent, traffic, rules, isCertain } = allowance;
    if (decider && ruleOf(decider)?.role === 'plumbing') return [];
    const [sources, destinations] = (['from', 'to'] as const).map((side) =>
      vocabularyOf(engine, allowance, side, selection),
    );
    const behind = (to: Ranges): string[] => {
      const names = workloadNames(catalog, to);
      if (names.length > MOST_WORKLOADS)
        return endLabels(destinations as Vocabulary, to).map((label) => label.replace(/^vm:/, ''));
      return [...names, ...keyLabels(line.keysIn(subtract(to, line.listed)))];
    };
    const entries = (carriers.length > 0 ? sent : traffic).map(({ from, to, service }) => ({
      address: spanLabels(line.keysIn(to)).join(', ') || 'unknown',
      services: serviceLabels(service),
      from: endLabels({ ...(sources as Vocabulary), anyone: NOTHING, groups: [] }, from),
      workloads: behind(carriers.length > 0 ? boxAround(traffic).to : to),
      rules: [...carriers, ...rules].map(({ id, name }) => ({ id, name })),
      ...(!isCertain && { certain: false as const }),
    }));
    return joined(entries, ['from', 'services']).map((entry) => ({ entry, isPublished: carriers.length > 0 }));
  });
  ways.sort((a, b) => Number(b.isPublished) - Number(a.isPublished) || compareText(a.entry.address, b.entry.address));
  return { ways: ways.map(({ entry }) => entry), undecided };
}
