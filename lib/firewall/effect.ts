import { groupBy } from '../collections.ts';
import type { Flow } from '../findings/schema.ts';
import type { Severity } from '../findings/severity.ts';
import { type Box, within } from './box.ts';
import { type Change, type Comparison, implies } from './changes.ts';
import { type Clause, ruleOf } from './clause.ts';
import type { Example } from './example.ts';
import { verdictOn } from './filter.ts';
import { decidedBy, ending, type Goal, type Search } from './search.ts';
import type { Stage } from './stage.ts';
import type { Zones } from './zones.ts';

/** What some drift does to traffic. No flows, and not `undecided`, is proof that it does nothing today. */
export interface Effect {
  /** A few telling packets: opened from outside, opened otherwise, then closed. */
  flows: Flow[];
  opensFromOutside: boolean;
  /** A search ran out of budget, so there may be more. */
  undecided: boolean;
  /** A protection itself was lost, such as a default deny, whatever the flows. */
  takesFirewallAway?: boolean;
  /** For a drift without flows: what would make it open some. */
  opensWith?: keyof Zones['future'];
}

/** What these questions need of the engine. */
interface Searcher {
  newSearch(): Search;
  flowOf(effect: Flow['effect'], example: Example): Flow;
}

const VERDICTS = { opened: { live: 'allow', undone: 'deny' }, closed: { live: 'deny', undone: 'allow' } } as const;
type Shift = keyof typeof VERDICTS;

/** `inbound` is opened from outside. */
const KINDS = ['inbound', 'opened', 'closed'] as const;
type Kind = (typeof KINDS)[number];

/** The changes of one rule, exclusion or firewall. */
export interface Suspect {
  id: string;
  comparison: Comparison;
  changes: readonly Change[];
}

const MOST_OF_A_KIND = 4;

export function suspectsIn(comparisons: readonly Comparison[]): Suspect[] {
  return comparisons.flatMap((comparison) =>
    [...groupBy(comparison.changes, ({ clause }) => clause.part.id)].map(([id, changes]) => ({
      id,
      comparison,
      changes,
    })),
  );
}

/**
 * Whether `rival` can decide a packet in the other filter, given that `clause` decides it in its own. An unknown turns
 * out the same way in both: without this, a rule with a schedule would make every change near it seem to matter.
 */
function isConsistent(clause: Clause, own: Stage, rival: Clause, other: Stage): boolean {
  const holding = [clause, rival].flatMap((one) => ruleOf(one)?.conditions ?? []);
  const rivalAtHome = own.clause(rival.key);
  if (rivalAtHome && own.alwaysStops(rivalAtHome, clause) && implies(rival, rivalAtHome, holding)) return false;
  const twin = other.clause(clause.key);
  if (twin?.action !== clause.action || !implies(clause, twin, holding)) return true;
  // The twin matches too, so the rival must come first. A rival that its own filter lacks is a change of its own, and gets the credit.
  return rivalAtHome !== undefined && !other.alwaysStops(twin, rival);
}

/** What a packet must do for this change to open or close it, if the change can. */
function goalsFor(comparison: Comparison, { side, at, clause }: Change, shift: Shift): Goal[] | undefined {
  const otherSide = side === 'live' ? 'undone' : 'live';
  const action = VERDICTS[shift][side];
  const opposite = VERDICTS[shift][otherSide];
  if (clause.action === opposite) return undefined;
  const own = comparison[side][at] as Stage;
  const other = comparison[otherSide][at] as Stage;
  // A workload that leaves a deny's group falls to the platform's DHCP rules, as every other does. That opens nothing.
  const isPlumbing = (rival: Clause): boolean =>
    shift === 'opened' && rival.action === 'allow' && ruleOf(rival)?.role === 'plumbing';
  const isRival = (rival: Clause): boolean =>
    rival.action === opposite && !isPlumbing(rival) && isConsistent(clause, own, rival, other);
  const elsewhere = comparison[action === 'allow' ? side : otherSide].filter((_, index) => index !== at);
  return [
    decidedBy(own, clause),
    ...(clause.action === 'jump' ? [ending(own, action)] : []),
    { stage: other, accepts: isRival },
    ...elsewhere.map((stage) => ending(stage, 'allow')),
  ];
}

function exampleIn(
  zone: readonly Box[],
  { comparison, changes }: Suspect,
  shift: Shift,
  search: Search,
): Example | undefined {
  const { firewall, live, undone } = comparison;
  const { live: now, undone: before } = VERDICTS[shift];
  let doubtful: Example | undefined;
  for (const change of changes) {
    const goals = goalsFor(comparison, change, shift);
    const packet = goals && search.findBest(within(zone, change.region), goals);
    if (!packet) continue;
    const deciders = live[change.at]?.decidersOf(packet).filter(({ action }) => action === now) ?? [];
    const decider = deciders.includes(change.clause) ? change.clause : deciders[0];
    const isCertain = verdictOn(live, packet) === now && verdictOn(undone, packet) === before;
    if (isCertain) return { packet, firewall, decider, isCertain };
    doubtful ??= { packet, firewall, decider, isCertain };
  }
  return doubtful;
}

/** At most one flow of each kind that is wanted. Traffic that the firewall may not see comes last. */
function flowsOf(engine: Searcher, suspect: Suspect, wanted: readonly Kind[], search: Search): [Kind, Flow][] {
  const { fromOutside, others, doubtful } = suspect.comparison.zones;
  const zones = { inbound: fromOutside, opened: others, closed: [...others, ...fromOutside] };
  const found = new Map<Kind, Flow>();
  for (const kind of wanted) {
    const shift = kind === 'closed' ? 'closed' : 'opened';
    const example = exampleIn(zones[kind], suspect, shift, search);
    if (example) found.set(kind, engine.flowOf(shift, example));
  }
  for (const shift of ['opened', 'closed'] as const) {
    if (found.has(shift) || (shift === 'opened' ? found.has('inbound') : !wanted.includes(shift))) continue;
    const example = exampleIn(doubtful, suspect, shift, search);
    const flow = example && engine.flowOf(shift, { ...example, isCertain: false });
    if (flow) found.set(shift === 'opened' && flow.between?.from === 'outside' ? 'inbound' : shift, flow);
  }
  return [...found];
}

/** Certain ones first, without repeats. */
function best(flows: readonly Flow[]): Flow[] {
  const certainFirst = flows.toSorted((a, b) => Number(a.certain === false) - Number(b.certain === false));
  const packets = groupBy(certainFirst, ({ from, to, service, gateway }) =>
    JSON.stringify([from, to, service, gateway]),
  );
  return [...packets.values()].flatMap((same) => same.slice(0, 1)).slice(0, MOST_OF_A_KIND);
}

/** When a group's change reaches many rules, those written for particular traffic tell a person most. */
function breadthOf({ changes: [first] }: Suspect): number {
  const rule = first && ruleOf(first.clause);
  return rule ? [rule.sources, rule.destinations, rule.services].filter((side) => side === 'any').length : 0;
}

export function futureOpening(engine: Searcher, suspects: readonly Suspect[]): Effect['opensWith'] {
  const search = engine.newSearch();
  return (['new-address', 'new-workload'] as const).find((event) =>
    suspects.some((suspect) => exampleIn(suspect.comparison.zones.future[event], suspect, 'opened', search)),
  );
}

export function opensWithin(engine: Searcher, suspects: readonly Suspect[], limit: Box): boolean {
  const search = engine.newSearch();
  const opens = (suspect: Suspect): boolean => {
    const { fromOutside, others, doubtful } = suspect.comparison.zones;
    return (
      exampleIn(within([...fromOutside, ...others, ...doubtful], [limit]), suspect, 'opened', search) !== undefined
    );
  };
  return suspects.some(opens) || search.undecided;
}

export function effectOfSuspects(engine: Searcher, suspects: readonly Suspect[]): Effect {
  const found: Record<Kind, Flow[]> = { inbound: [], opened: [], closed: [] };
  let undecided = false;
  for (const suspect of suspects.toSorted((a, b) => breadthOf(a) - breadthOf(b))) {
    const wanted = KINDS.filter(
      (kind) => found[kind].filter(({ certain }) => certain !== false).length < MOST_OF_A_KIND,
    );
    const search = engine.newSearch();
    for (const [kind, flow] of flowsOf(engine, suspect, wanted, search)) found[kind] = best([...found[kind], flow]);
    undecided ||= search.undecided;
  }
  return { flows: KINDS.flatMap((kind) => found[kind]), opensFromOutside: found.inbound.length > 0, undecided };
}

export function severityOfEffect({ flows, opensFromOutside, undecided }: Effect): Severity {
  if (opensFromOutside) return 'critical';
  if (flows.some(({ effect }) => effect === 'opened')) return 'high';
  return flows.length > 0 || undecided ? 'medium' : 'info';
}
