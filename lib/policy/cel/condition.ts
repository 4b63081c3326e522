import { DriftwallError } from '../../errors.ts';
import type { CheckEntry } from '../schema.ts';
import type { Placement } from '../views/index.ts';
import type { Scene, Subject, View } from '../views/view.ts';
import { Evaluation, NotYetKnown } from './evaluation.ts';
import { inspect } from './inspect.ts';
import { type Program, programOf } from './program.ts';
import { parseExpression, type Syntax } from './syntax.ts';

/** Every guess at this many unknowns is tried. With more, the subject may fail. */
const MOST_DOUBTS = 8;

type Key = 'where' | 'require';

export type Verdict = 'passes' | 'fails' | 'may-fail';

/** A fault in one of a check's two expressions. */
export class ExpressionFault extends DriftwallError {
  readonly key: Key;

  constructor(key: Key, cause: DriftwallError) {
    super(cause.message, { cause });
    this.key = key;
  }
}

function within<T>(key: Key, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof DriftwallError ? new ExpressionFault(key, error) : error;
  }
}

/** A check's `where` and `require`. Each method, and the constructor, throws an `ExpressionFault`. */
export class Condition {
  readonly #syntax: Record<Key, Syntax>;
  readonly #programs: Partial<Record<Key, Program>> = {};

  constructor({ where = 'true', require }: Pick<CheckEntry, 'where' | 'require'>) {
    this.#syntax = {
      where: within('where', () => parseExpression(where)),
      require: within('require', () => parseExpression(require)),
    };
  }

  mustFit(placement: Placement): void {
    for (const key of ['where', 'require'] as const) within(key, () => inspect(this.#syntax[key].root, placement));
  }

  /** A subject passes only if it does however its unknowns turn out. */
  verdictOn(subject: Subject, view: View, scene: Scene, guesses: readonly boolean[] = []): Verdict {
    const evaluation = new Evaluation(subject, scene, guesses);
    const applies = this.#holds('where', evaluation, view);
    const passes = applies === false || this.#holds('require', evaluation, view);
    const verdict = passes ? 'passes' : applies && passes === false ? 'fails' : 'may-fail';
    if (evaluation.doubts.length <= guesses.length) return verdict;
    if (guesses.length >= MOST_DOUBTS) return 'may-fail';
    const ifSo = this.verdictOn(subject, view, scene, [...guesses, true]);
    return ifSo !== 'may-fail' && ifSo === this.verdictOn(subject, view, scene, [...guesses, false])
      ? ifSo
      : 'may-fail';
  }

  /** Nothing when it rests on a value that a plan leaves unknown. */
  #holds(key: Key, evaluation: Evaluation, view: View): boolean | undefined {
    this.#programs[key] ??= programOf(this.#syntax[key]);
    const program = this.#programs[key];
    try {
      return within(key, () => program(evaluation, view));
    } catch (error) {
      if (evaluation.failure instanceof NotYetKnown) return undefined;
      throw error;
    }
  }
}
