import { unique } from '../../collections.ts';
import { DriftwallError } from '../../errors.ts';
import { listSome } from '../../text.ts';
import { nearest } from '../nearest.ts';
import type { Placement } from '../views/index.ts';
import { RULE_METHODS } from '../views/rule-fields.ts';
import { kindOf, type ViewField } from '../views/view.ts';
import { cidrOf, environment, patternOf } from './environment.ts';
import { childrenOf, constantIn, constantsListedIn, type Expr, MOST_NESTED_LOOPS, nameIn } from './syntax.ts';

type Call = Extract<Expr['exprKind'], { case: 'callExpr' }>['value'];

const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];
const MACROS = ['has', 'all', 'exists', 'exists_one', 'map', 'filter'];

/** Finds what a type checker would, as far as it concerns the object. It throws on the first fault. */
export function inspect(root: Expr, placement: Placement): void {
  new Inspection(placement).visit(root, []);
}

class Inspection {
  readonly #placement: Placement;

  constructor(placement: Placement) {
    this.#placement = placement;
  }

  /** `locals` are the variables of the loops around `expr`. */
  visit(expr: Expr, locals: readonly string[]): void {
    const { exprKind: node } = expr;
    if (this.#fieldIn(expr, locals)) return;
    if (node.case === 'identExpr') this.#variable(node.value.name, locals);
    if (node.case === 'callExpr') this.#call(node.value, locals);
    if (node.case === 'structExpr' && node.value.messageName) {
      throw new DriftwallError(`unknown type ${node.value.messageName}.`);
    }
    const loop = node.case === 'comprehensionExpr' ? node.value : undefined;
    if (loop && locals.length >= MOST_NESTED_LOOPS) {
      throw new DriftwallError(
        `its loops are nested more than the limit of ${MOST_NESTED_LOOPS} deep. Split the check.`,
      );
    }
    const receiver = node.case === 'callExpr' && RULE_METHODS.has(node.value.function) ? node.value.target : undefined;
    for (const child of childrenOf(expr)) {
      if (child !== receiver) this.visit(child, loop && child === loop.loopStep ? [...locals, loop.iterVar] : locals);
    }
  }

  #isObject(expr: Expr | undefined, locals: readonly string[]): boolean {
    const name = nameIn(expr) ?? '';
    return this.#placement.view.variables.includes(name) && !locals.includes(name);
  }

  /** The field that `object.name` or `object["name"]` reads. */
  #fieldIn(expr: Expr | undefined, locals: readonly string[]): (ViewField & { name: string }) | undefined {
    const node = expr?.exprKind;
    const isIndex = node?.case === 'callExpr' && node.value.function === '_[_]';
    const [holder, name] = isIndex
      ? [node.value.args[0], constantIn(node.value.args[1])]
      : node?.case === 'selectExpr' && !node.value.testOnly
        ? [node.value.operand, node.value.field]
        : [];
    if (node?.case === 'selectExpr' && node.value.testOnly && this.#isObject(node.value.operand, locals)) {
      return { ...this.#field(node.value.field), sample: false, values: undefined };
    }
    return typeof name === 'string' && this.#isObject(holder, locals) ? this.#field(name) : undefined;
  }

  #field(name: string): ViewField & { name: string } {
    const { view } = this.#placement;
    const field = view.fields.get(name);
    if (!field)
      throw new DriftwallError(`${view.name} has no field ${name}. ${nearest(name, [...view.fields.keys()])}`);
    if (field.secret) throw new DriftwallError(`${name} may hold secrets, so no check can read it.`);
    return { ...field, name };
  }

  #variable(name: string, locals: readonly string[]): void {
    const { variables, fields } = this.#placement.view;
    if (locals.includes(name) || name.startsWith('@')) return;
    if (variables.includes(name)) throw new DriftwallError(`name one of the fields of ${name}, as in ${name}.name.`);
    if (TYPE_NAMES.includes(name)) return;
    const cure = fields.has(name)
      ? `Did you mean ${variables[0]}.${name}?`
      : `The object is ${variables.join(' or ')}, and text needs quotes.`;
    throw new DriftwallError(`unknown variable ${name}. ${cure}`);
  }

  #call(call: Call, locals: readonly string[]): void {
    const { function: name, target, args } = call;
    const [first, second] = args;
    if (name === '_==_' || name === '_!=_') {
      this.#compare(first, [constantIn(second)], locals);
      this.#compare(second, [constantIn(first)], locals);
    }
    if (name === '@in') this.#compare(first, constantsListedIn(second), locals);
    if (!/^[a-z]\w*$/i.test(name)) return;
    checkSignature(call);
    if (RULE_METHODS.has(name) && !(this.#placement.view.methods.has(name) && this.#isObject(target, locals))) {
      throw new DriftwallError(`${name} is a method of the rule in a check on firewall-rule.`);
    }
    const argument = constantIn(first);
    if (typeof argument === 'string') this.#argument(name, argument);
  }

  /** CEL calls values of two types unequal, so a slip here would quietly select nothing. */
  #compare(expr: Expr | undefined, constants: readonly unknown[], locals: readonly string[]): void {
    const field = this.#fieldIn(expr, locals);
    if (!field || field.sample === null) return;
    for (const constant of constants.filter((each) => each !== undefined)) {
      if (kindOf(constant) !== kindOf(field.sample)) {
        const cure = Array.isArray(field.sample) ? ' To look for a member, use "in".' : '';
        throw new DriftwallError(
          `${field.name} is ${kindOf(field.sample)}, and never equals ${kindOf(constant)}.${cure}`,
        );
      }
      if (field.values && !field.values.includes(String(constant))) {
        throw new DriftwallError(`${field.name} is never "${constant}". Its values are ${listSome(field.values)}.`);
      }
    }
  }

  #argument(name: string, argument: string): void {
    const method = RULE_METHODS.get(name);
    if (method && !method.accepts(argument)) throw new DriftwallError(`${name} takes ${method.takes}.`);
    if (name === 'matches') patternOf(argument);
    if (name === 'inCidr') cidrOf(argument);
    const types = this.#placement.platform.objectTypes.map((type) => type.name);
    if (name === 'lookUp' && !types.includes(argument)) {
      throw new DriftwallError(`lookUp knows no type ${argument}. ${nearest(argument, types)}`);
    }
  }
}

function checkSignature({ function: name, target, args }: Call): void {
  const overloads = [...(environment.funcs.find(name) ?? [])];
  if (MACROS.includes(name)) {
    throw new DriftwallError(`write ${name === 'has' ? 'has(object.field)' : `list.${name}(item, …)`}.`);
  }
  if (overloads.length === 0) {
    const known = unique([...environment.funcs].map((each) => each.name)).filter((each) => /^[a-z]/i.test(each));
    throw new DriftwallError(`unknown function ${name}. ${nearest(name, [...known, ...MACROS])}`);
  }
  if (overloads.some((each) => !each.target === !target && each.arguments.length === args.length)) return;
  const forms = overloads.map((each) => `${each.target ? 'value.' : ''}${name}(${each.arguments.join(', ')})`);
  throw new DriftwallError(`write ${unique(forms).slice(0, 3).join(' or ')}.`);
}
