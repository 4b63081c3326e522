import type { Estate } from '../../estate/estate.ts';
import type { ObjectRef, Value } from '../../estate/form.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { Shape } from './shape.ts';

/** What checks look at: one target, or the example of a policy test. */
export interface Scene {
  estate: Estate;
  types: readonly ObjectType[];
  firewall?: FirewallEngine;
  /** Nothing when an unread state may manage it. */
  isManaged(object: ObjectRef): boolean | undefined;
}

/** The answer to a question that depends on something unknown, such as a group's members. */
export const MAYBE = Symbol('maybe');

/** The value of a field that a plan leaves unknown until the apply. A check that rests on it may fail. */
export const NOT_YET = Symbol('not yet known');

/** One thing that a check judges. */
export interface Subject {
  name: string;
  /** The object that a finding is about, and which of its parts. */
  about: { subject?: ObjectRef; key?: string };
  /** A field's value, or a method's answer. Nothing when it could not be read. */
  read(name: string, argument?: string): Value | typeof MAYBE | typeof NOT_YET | undefined;
}

export interface ViewField extends Shape {
  /** All the values that it can have. */
  values?: readonly string[];
  secret?: boolean;
}

export interface ViewMethod {
  /** The forms that its one argument takes. */
  takes: string;
  accepts(argument: string): boolean;
}

/** How one kind of object appears to a check. */
export interface View {
  /** What a check's `on` says. */
  name: string;
  noun: string;
  /** Each of these stands for the object in an expression. */
  variables: readonly string[];
  fields: ReadonlyMap<string, ViewField>;
  methods: ReadonlyMap<string, ViewMethod>;
  subjects(scene: Scene): Subject[];
}
