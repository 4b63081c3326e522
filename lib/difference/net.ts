import { isDeepStrictEqual } from 'node:util';
import { append, groupBy, unique } from '../collections.ts';
import type { Edit } from '../estate/estate.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import type { Flow } from '../findings/schema.ts';
import type { Effect } from '../firewall/engine.ts';
import type { Part } from '../firewall/model.ts';
import { stringsIn } from '../json.ts';
import { effectOf, type LaterEstate, type LiveFirewall, type TrafficEffect } from './traffic.ts';
import type { Difference } from './types.ts';

const NO_FLOWS = { flows: [], opensFromOutside: false, undecided: false };
const MOST_EACH_WAY = 6;

/**
 * What each difference adds to the traffic that differs between the two estates as wholes. Undone alone, a rule that
 * replaces an equal one would seem to open what was open before; here neither it nor the old one has a flow.
 */
export function netEffectsOf<D extends Difference>(
  differences: readonly D[],
  later: LaterEstate,
): Map<D, TrafficEffect> {
  const wholeUndoOf = wholeUndos(differences);
  const alone = new Map<D, TrafficEffect>();
  for (const difference of differences) {
    const effect = effectOf({ ...difference, undo: wholeUndoOf(difference) }, later);
    if (effect) alone.set(difference, effect);
  }
  if (!later.firewall) {
    const together = (one: D): Effect | undefined => later.search?.effectOf(one, later, differences);
    return new Map([...alone].map(([one, effect]) => [one, { ...effect, ...together(one) }]));
  }

  const net = new Map([...alone].map(([one, effect]): [D, TrafficEffect] => [one, { ...effect, ...NO_FLOWS }]));
  const { engine, translation } = later.firewall;
  const suspectsOf = suspects(differences, alone, later.firewall);
  for (const [id, joint] of engine.jointEffectOf(translation.patchFor(differences.flatMap(({ undo }) => undo)))) {
    for (const [one, flows] of shares(joint, suspectsOf(id), alone)) {
      const own = net.get(one) ?? { ...NO_FLOWS, patch: { removed: [], added: [] }, takesFirewallAway: false };
      net.set(one, {
        ...own,
        flows: best([...own.flows, ...flows]),
        opensFromOutside: own.opensFromOutside || (joint.opensFromOutside && flows.some(isOpened)),
        undecided: own.undecided || joint.undecided,
      });
    }
  }
  return net;
}

function isOpened({ effect }: Flow): boolean {
  return effect === 'opened';
}

/** A rule cannot be put back without the policy that held it, or the groups and services that it named, if those went too. */
export function wholeUndos(differences: readonly Difference[]): (difference: Difference) => Edit[] {
  const gone = groupBy(
    differences.filter(({ after }) => !after),
    ({ before }) => before?.key,
  );
  return ({ undo }) => {
    const edits = new Map(undo.map((edit) => [refId(edit.ref), edit]));
    for (const { object } of gone.size > 0 ? edits.values() : []) {
      const named = stringsIn([object?.form, object?.parent?.key]);
      for (const edit of named.flatMap((key) => gone.get(key) ?? []).flatMap((difference) => difference.undo)) {
        if (!edits.has(refId(edit.ref))) edits.set(refId(edit.ref), edit);
      }
    }
    return [...edits.values()];
  };
}

/** For the id of a deciding part, the differences that may answer for it, the likeliest first. */
function suspects<D extends Difference>(
  differences: readonly D[],
  alone: ReadonlyMap<D, TrafficEffect>,
  { translation }: LiveFirewall,
): (id: string) => D[][] {
  const own = groupBy(differences, ({ before, after }) => refId((after ?? before) as LiveObject));
  const touching = new Map<string, D[]>();
  const parts = groupBy(translation.model, ({ id }) => id);
  for (const difference of differences) {
    const { removed, added } = alone.get(difference)?.patch ?? translation.patchFor(difference.undo);
    for (const part of added) append(parts, part.id, part);
    for (const id of unique([...removed, ...added].map((part) => part.id))) append(touching, id, difference);
  }
  return (id) => {
    const names = new Set([id]);
    for (const name of names) for (const used of parts.get(name)?.flatMap(idsIn) ?? []) names.add(used);
    const itself = (parts.get(id) ?? []).flatMap(({ origin }) => (origin && own.get(refId(origin))) ?? []);
    const named = unique([...names].flatMap((name) => touching.get(name) ?? []));
    // No flow may go untold, so the last resort is every difference.
    return [unique(itself), named.filter((one) => alone.has(one)), named, [...alone.keys()], [...differences]];
  };
}

function idsIn(part: Part): string[] {
  if (part.part === 'rule') return stringsIn([part.sources, part.destinations, part.services, part.appliesTo]);
  if (part.part === 'service') return stringsIn(part.services);
  return part.part === 'group' || part.part === 'exclusion' ? stringsIn([part.groups, part.workloads]) : [];
}

/** A flow goes to the differences that give that very packet alone, or else a like one, or else to the likeliest. */
function shares<D>(joint: Effect, ranks: readonly D[][], alone: ReadonlyMap<D, Effect>): Map<D, Flow[]> {
  const [itself = [], named = []] = ranks;
  const likeliest = ranks.find(({ length }) => length > 0) ?? [];
  const near = unique([...itself, ...named, ...likeliest]);
  const shared = new Map<D, Flow[]>(joint.flows.length === 0 ? likeliest.map((one) => [one, []]) : []);
  for (const flow of joint.flows) {
    const giving = (isAlike: (other: Flow) => boolean): D[] =>
      near.filter((one) => alone.get(one)?.flows.some(isAlike));
    const takers = [
      giving((other) => isDeepStrictEqual(other, flow)),
      giving(({ effect, rule }) => effect === flow.effect && rule === flow.rule),
      likeliest,
    ].find(({ length }) => length > 0);
    for (const one of takers ?? []) append(shared, one, flow);
  }
  return shared;
}

/** Without repeats: opened before closed, then from the outside first, then certain ones first. */
function best(flows: readonly Flow[]): Flow[] {
  const rank = (flow: Flow): number =>
    (isOpened(flow) ? 0 : 4) + (flow.between?.from === 'outside' ? 0 : 2) + Number(flow.certain === false);
  const distinct = [...new Map(flows.map((flow) => [JSON.stringify(flow), flow])).values()];
  const [opened, closed] = [distinct.filter(isOpened), distinct.filter((flow) => !isOpened(flow))];
  return [opened, closed].flatMap((some) => some.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_EACH_WAY));
}
