// A plan says which objects an unknown set's expression mentions, and not which of them it keeps or what else it adds.
// So they are candidates: they make a telling example, and never a certain one.
import { append, unique } from '../collections.ts';
import { unknownAt } from '../estate/form.ts';
import type { Flow } from '../findings/schema.ts';
import { stringsIn, textAt } from '../json.ts';
import type { JudgeContext } from '../judge/context.ts';
import { withoutIndexes } from '../state/formats/address.ts';
import type { PlannedChange } from '../state/plan-changes.ts';
import { isHole, pathsTo, pathText, withValuesAt } from '../state/plan-values.ts';
import { isMade } from './identify.ts';
import { type Ground, layOver, type PlannedDifference } from './overlay.ts';

export class Candidates {
  readonly #changes: readonly PlannedChange[];
  readonly #byBlock = new Map<string, PlannedChange[]>();

  constructor(changes: readonly PlannedChange[]) {
    this.#changes = changes;
    for (const change of changes.filter(isMade)) {
      for (const name of unique([change.address, withoutIndexes(change.address)])) append(this.#byBlock, name, change);
    }
  }

  /** The addresses of the new resources that an object's unknown fields mention. */
  of({ change, after }: PlannedDifference): string[] {
    const standIns = new Set(stringsIn(after?.unsettled?.map((field) => after.form[field])));
    const own = Object.keys(change.mentions).filter((path) => standIns.has(unknownAt(`${change.address}.${path}`)));
    return unique(own.flatMap((path) => this.#at(change, path)).map(({ address }) => address));
  }

  /** By the id of a rule, what it would open if each unknown set held just its candidates. */
  examples(ground: Ground, { firewall }: JudgeContext): Map<string, Flow[]> {
    const likely = this.#changes.map((change) => this.#withCandidates(change));
    if (!firewall || likely.every((change, index) => change === this.#changes[index])) return new Map();
    const edits = layOver(likely, ground).differences.flatMap((difference) => difference.edits);
    // The live firewall is at hand, so the question is asked backwards: what it "closes", the plan opens.
    const backwards = firewall.engine.jointEffectOf(firewall.translation.patchFor(edits));
    const forwards = ({ from, to, service, sourcePort, gateway, via, between }: Flow): Flow => ({
      ...{ effect: 'opened', from, to, service, sourcePort, gateway, via, between },
      certain: false,
    });
    return new Map(
      [...backwards].map(([id, { flows }]) => [id, flows.filter(({ effect }) => effect === 'closed').map(forwards)]),
    );
  }

  #at({ mentions }: PlannedChange, path: string): PlannedChange[] {
    return (mentions[path] ?? []).flatMap(
      (mention) => this.#byBlock.get(mention) ?? this.#byBlock.get(mention.replace(/\.\w+$/, '')) ?? [],
    );
  }

  #withCandidates(change: PlannedChange): PlannedChange {
    const idsAt = (path: Parameters<typeof pathText>[0]): string[] =>
      this.#at(change, pathText(path)).map(({ after }) => textAt(after, 'path') || textAt(after, 'id'));
    const paths = pathsTo(change.after, isHole).filter((path) => idsAt(path).length > 0);
    return paths.length > 0 ? { ...change, after: withValuesAt(change.after, paths, idsAt) } : change;
  }
}
