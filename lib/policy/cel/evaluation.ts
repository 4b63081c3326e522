import type { CelInput } from '@bufbuild/cel';
import { DriftwallError } from '../../errors.ts';
import type { Value } from '../../estate/form.ts';
import { subjectOf } from '../views/object.ts';
import { RULE_METHODS } from '../views/rule-fields.ts';
import { MAYBE, NOT_YET, type Scene, type Subject } from '../views/view.ts';

export const MOST_STEPS = 100_000;

export class OverBudget extends DriftwallError {
  constructor() {
    super(`it takes more than the limit of ${MOST_STEPS} steps for one object. Use fewer nested loops.`);
  }
}

export class NotYetKnown extends DriftwallError {
  constructor() {
    super('it reads a value that is not known until the apply.');
  }
}

const NOT_IN_LOOKUP = 'it reads a field that the object from lookUp does not have, or that is not known.';

function whyUnknown(field: string): string {
  return field === 'managed'
    ? 'whether it is managed is not known, since some state could not be read.'
    : `the platform did not report its ${field}. Let the account read it, or leave such objects out with "where".`;
}

function toCel(value: Value): CelInput {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(toCel);
  return new Map(Object.entries(value).map(([key, item]) => [key, toCel(item)]));
}

/** An object as CEL sees it. A field is worked out only when an expression reads it. */
class Fields extends Map<string, CelInput> {
  readonly #read: (name: string) => CelInput;

  constructor(read: (name: string) => CelInput) {
    super();
    this.#read = read;
  }

  override get(name: string): CelInput {
    if (!this.has(name)) this.set(name, this.#read(name));
    return super.get(name) as CelInput;
  }
}

/** One judgement of one subject. */
export class Evaluation {
  /** The one that is running. CEL's functions take no context, and nothing else runs meanwhile. */
  static current: Evaluation;

  readonly fields: Map<string, CelInput>;
  /** The questions that the subject could not answer, in the order that they came up. */
  readonly doubts: string[] = [];
  /** Why a field or function failed, in words that quote no value. */
  failure?: DriftwallError;
  #steps = 0;
  readonly #subject: Subject;
  readonly #scene: Scene;
  readonly #guesses: readonly boolean[];

  /** `guesses` answer the doubts in turn. Any further one is taken to be true. */
  constructor(subject: Subject, scene: Scene, guesses: readonly boolean[]) {
    this.#subject = subject;
    this.#scene = scene;
    this.#guesses = guesses;
    this.fields = new Fields((name) => this.guard(() => toCel(this.#read(subject, name))));
  }

  /** CEL wraps and merges what is thrown, so a message that is safe to show is kept aside. */
  guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (error instanceof DriftwallError) this.failure ??= error;
      throw error;
    }
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps <= MOST_STEPS) return;
    if (!(this.failure instanceof OverBudget)) this.failure = new OverBudget();
    throw this.failure;
  }

  ask(name: string, argument: string): boolean {
    return this.guard(() => {
      const method = RULE_METHODS.get(name);
      if (!method?.accepts(argument)) throw new DriftwallError(`${name} takes ${method?.takes}.`);
      return this.#read(this.#subject, name, argument) === true;
    });
  }

  lookUp(typeName: string, key: string): Map<string, CelInput> {
    return this.guard(() => {
      const type = this.#scene.types.find(({ name }) => name === typeName);
      const object = type && this.#scene.estate.get(type, key);
      if (!object) throw new DriftwallError('lookUp found no such object. Check that it is given the right type.');
      const subject = subjectOf(object, type, this.#scene);
      return new Fields((name) => this.guard(() => toCel(this.#read(subject, name))));
    });
  }

  #read(subject: Subject, name: string, argument?: string): Value {
    const value = subject.read(name, argument);
    if (value === undefined) throw new DriftwallError(subject === this.#subject ? whyUnknown(name) : NOT_IN_LOOKUP);
    if (value === NOT_YET) throw new NotYetKnown();
    if (value !== MAYBE) return value;
    const question = `${name} ${argument}`;
    if (!this.doubts.includes(question)) this.doubts.push(question);
    return this.#guesses[this.doubts.indexOf(question)] ?? true;
  }
}
