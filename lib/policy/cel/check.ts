import { append } from '../../collections.ts';
import type { Undecided, Violation } from '../../contract/check.ts';
import { DriftwallError } from '../../errors.ts';
import { refId } from '../../estate/form.ts';
import { capitalize, listSome } from '../../text.ts';
import type { CheckEntry } from '../schema.ts';
import type { Placement } from '../views/index.ts';
import type { Scene, Subject, View } from '../views/view.ts';
import { Condition, ExpressionFault, type Verdict } from './condition.ts';
import { OverBudget } from './evaluation.ts';

/** A pack's check says what it requires in words, as its reader did not write the expression. */
type WordedEntry = CheckEntry & { requirement?: string };

/** A check in CEL, a user's or a pack's. */
export class CelCheck {
  readonly entry: WordedEntry;
  /** The kinds of object, of those offered, that have all that it reads. */
  readonly placements: Placement[] = [];
  readonly #condition: Condition;

  /** Throws an `ExpressionFault` unless it fits at least one of `candidates`. */
  constructor(entry: WordedEntry, candidates: readonly Placement[]) {
    this.entry = entry;
    this.#condition = new Condition(entry);
    const faults = new Map<string, ExpressionFault>();
    for (const candidate of candidates) {
      try {
        this.#condition.mustFit(candidate);
        this.placements.push(candidate);
      } catch (fault) {
        if (!(fault instanceof ExpressionFault)) throw fault;
        faults.set(candidate.platform.title, fault);
      }
    }
    if (this.placements.length === 0) throw combined(faults);
  }

  *run(view: View, scene: Scene, subjects = view.subjects(scene)): Generator<Violation | Undecided> {
    const violations = new Map<string, Violation>();
    const faults = new Map<string, Subject[]>();
    for (const subject of subjects) {
      try {
        const verdict = this.#condition.verdictOn(subject, view, scene);
        if (verdict === 'passes') continue;
        const { subject: object, key } = subject.about;
        const id = `${object && refId(object)} ${key}`;
        if (verdict === 'fails' || !violations.has(id)) violations.set(id, this.#violation(subject, view, verdict));
      } catch (error) {
        if (!(error instanceof ExpressionFault)) throw error;
        if (error.cause instanceof OverBudget) {
          yield { problem: this.#problem([subject], view, `"${error.key}": ${error.message}`) };
          break;
        }
        append(faults, `"${error.key}": ${error.message}`, subject);
      }
    }
    yield* violations.values();
    for (const [fault, failed] of faults) {
      const involves = failed.flatMap(({ about }) => about.subject ?? []);
      yield { problem: this.#problem(failed, view, fault), involves };
    }
  }

  #problem(subjects: readonly Subject[], { noun }: View, fault: string): string {
    return `Check ${this.entry.id} could not judge ${noun} ${listSome(subjects.map(({ name }) => name))}. In ${fault}`;
  }

  #violation({ name, about }: Subject, { noun }: View, verdict: Verdict): Violation {
    const { id, where, require, requirement, severity, message, fix } = this.entry;
    const [what, isCertain] = [`${noun} ${name}`, verdict === 'fails'];
    const demand = requirement ?? `Check ${id} requires ${oneLine(require)}${where ? ` where ${oneLine(where)}` : ''}.`;
    return {
      ...about,
      severity,
      title: message
        ? `${message.replace(/\.$/, '')}: ${what}${isCertain ? '' : ' may not comply'}`
        : `${capitalize(what)} ${isCertain ? 'fails' : 'may fail'} ${id}`,
      detail: `${demand}${isCertain ? '' : ' The answer depends on members or services that cannot be known.'}`,
      fix: fix ?? `Change ${what} so that it meets the check. If it is meant to be so, waive this finding.`,
      evidence: isCertain,
    };
  }
}

/** Platforms share some type names, and only the user knows which was meant. */
function combined(byPlatform: ReadonlyMap<string, ExpressionFault>): ExpressionFault {
  const [first, ...others] = [...byPlatform.values()] as [ExpressionFault, ...ExpressionFault[]];
  if (others.every(({ message }) => message === first.message)) return first;
  const messages = [...byPlatform].map(([title, { message }]) => `On ${title}, ${message}`);
  return new ExpressionFault(first.key, new DriftwallError(messages.join(' ')));
}

function oneLine(expression: string): string {
  return expression.replace(/\s+/g, ' ');
}
