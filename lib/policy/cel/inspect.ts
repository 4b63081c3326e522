import { unique } from '../../collections.ts';
import { DriftwallError } from '../../errors.ts';
import { nearest } from '../nearest.ts';
import type { Placement } from '../views/index.ts';
import { objectView } from '../views/object.ts';
import { RULE_METHODS } from '../views/rule-fields.ts';
import { UNKNOWN } from '../views/shape.ts';
import type { View } from '../views/view.ts';
import { elementsOf, itemOf, mustBeAbleToEqual, type Operand } from './comparison.ts';
import { cidrOf, environment, patternOf } from './environment.ts';
import { childrenOf, constantIn, type Expr, MOST_NESTED_LOOPS, nameIn, selectionIn } from './syntax.ts';

type Call = Extract<Expr['exprKind'], { case: 'callExpr' }>['value'];

/** The variables of the loops around an expression, each with what it stands for where that is known. */
type Locals = ReadonlyMap<string, Operand | undefined>;

const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];
const MACROS = ['has', 'all', 'exists', 'exists_one', 'map', 'filter'];

/** Finds what a type checker would, as far as it concerns the object. It throws on the first fault. */
export function inspect(root: Expr, placement: Placement): void {
  new Inspection(placement).visit(root, new Map(), 0);
}

class Inspection {
  readonly #placement: Placement;

  constructor(placement: Placement) {
    this.#placement = placement;
  }

  visit(expr: Expr, locals: Locals, depth: number): void {
    const { exprKind: node } = expr;
    // This refuses a field that the object does not have.
    this.#operandIn(expr, locals);
    const { holder, key } = selectionIn(expr);
    if (typeof key === 'string' && this.#isObject(holder, locals)) return;
    if (node.case === 'identExpr') this.#variable(node.value.name, locals);
    if (node.case === 'callExpr') this.#call(node.value, locals);
    if (node.case === 'structExpr' && node.value.messageName) {
      throw new DriftwallError(`unknown type ${node.value.messageName}.`);
    }
    const loop = node.case === 'comprehensionExpr' ? node.value : undefined;
    if (loop && depth >= MOST_NESTED_LOOPS) {
      throw new DriftwallError(
        `its loops are nested more than the limit of ${MOST_NESTED_LOOPS} deep. Split the check.`,
      );
    }
    const receiver = node.case === 'callExpr' && RULE_METHODS.has(node.value.function) ? node.value.target : undefined;
    for (const child of childrenOf(expr)) {
      if (loop && child === loop.loopStep) {
        this.visit(child, new Map(locals).set(loop.iterVar, this.#itemIn(loop.iterRange, locals)), depth + 1);
      } else if (child !== receiver) this.visit(child, locals, depth);
    }
  }

  #isObject(expr: Expr | undefined, locals: Locals): boolean {
    const name = nameIn(expr) ?? '';
    return this.#placement.view.variables.includes(name) && !locals.has(name);
  }

  /** The part of an object that `expr` reads, however deep: `vm.tag[0].scope`, or a loop's variable. */
  #operandIn(expr: Expr | undefined, locals: Locals): Operand | undefined {
    const { holder, key, isTest } = selectionIn(expr);
    if (!holder) return locals.get(nameIn(expr) ?? '');
    const view = this.#isObject(holder, locals) ? this.#placement.view : this.#viewLookedUpBy(holder);
    const outer = view ? undefined : this.#operandIn(holder, locals);
    if (outer?.item) return itemOf(outer);
    if (typeof key !== 'string') return undefined;
    const inner = view ? fieldOf(view, key) : outer && { ...(outer.key?.(key) ?? UNKNOWN), name: key };
    return isTest ? { name: `has(${key})`, sample: false } : inner;
  }

  #itemIn(list: Expr | undefined, locals: Locals): Operand | undefined {
    const operand = this.#operandIn(list, locals);
    const holder = nameIn(selectionIn(list).holder);
    return operand?.item && itemOf(operand, holder && `${holder}.${operand.name}`);
  }

  #viewLookedUpBy({ exprKind: node }: Expr): View | undefined {
    const name = node.case === 'callExpr' && node.value.function === 'lookUp' && constantIn(node.value.args[0]);
    const type = this.#placement.platform.objectTypes.find((each) => each.name === name);
    return type && objectView(type);
  }

  #variable(name: string, locals: Locals): void {
    const { variables, fields } = this.#placement.view;
    if (locals.has(name) || name.startsWith('@')) return;
    if (variables.includes(name)) throw new DriftwallError(`name one of the fields of ${name}, as in ${name}.name.`);
    if (TYPE_NAMES.includes(name)) return;
    const cure = fields.has(name)
      ? `Did you mean ${variables[0]}.${name}?`
      : `The object is ${variables.join(' or ')}, and text needs quotes.`;
    throw new DriftwallError(`unknown variable ${name}. ${cure}`);
  }

  #call(call: Call, locals: Locals): void {
    const { function: name, target, args } = call;
    const [first, second] = args;
    if (name === '_==_' || name === '_!=_') {
      mustBeAbleToEqual(this.#operandIn(first, locals), second);
      mustBeAbleToEqual(this.#operandIn(second, locals), first);
    }
    if (name === '@in') {
      for (const element of elementsOf(second)) mustBeAbleToEqual(this.#operandIn(first, locals), element);
      mustBeAbleToEqual(this.#itemIn(second, locals), first);
    }
    if (!/^[a-z]\w*$/i.test(name)) return;
    checkSignature(call);
    if (RULE_METHODS.has(name) && !(this.#placement.view.methods.has(name) && this.#isObject(target, locals))) {
      throw new DriftwallError(`${name} is a method of the rule in a check on firewall-rule.`);
    }
    const argument = constantIn(first);
    if (typeof argument === 'string') this.#argument(name, argument);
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

function fieldOf(view: View, name: string): Operand {
  const field = view.fields.get(name);
  if (!field) throw new DriftwallError(`${view.name} has no field ${name}. ${nearest(name, [...view.fields.keys()])}`);
  if (field.secret) throw new DriftwallError(`${name} may hold secrets, so no check can read it.`);
  return { ...field, name };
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
