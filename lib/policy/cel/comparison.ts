import { DriftwallError } from '../../errors.ts';
import { isTag, kindOf, type Shape, tagIn, UNKNOWN } from '../views/shape.ts';
import { constantIn, type Expr } from './syntax.ts';

/** A part of the object that an expression reads. */
export interface Operand extends Shape {
  /** For messages: "action", or "an item of sources". */
  name: string;
  /** How the expression names the list that it is an item of. */
  list?: string;
}

export function itemOf({ name, item }: Operand, list = name): Operand {
  return { ...(item?.() ?? UNKNOWN), name: `an item of ${name}`, list };
}

/** CEL calls values of two types unequal, so a slip here would quietly select nothing, or pass everything. */
export function mustBeAbleToEqual(operand: Operand | undefined, other: Expr | undefined): void {
  const literal = literalIn(other);
  if (!operand || operand.sample === null || literal === undefined) return;
  const { name, sample, list = 'LIST' } = operand;
  if (kindOf(literal) !== kindOf(sample)) {
    throw new DriftwallError(
      `${name} is ${kindOf(sample)}, and never equals ${kindOf(literal)}.${cureOfKind(operand, literal)}`,
    );
  }
  for (const element of elementsOf(other)) mustBeAbleToEqual(itemOf(operand), element);
  const cure = typeof literal === 'string' && operand.cureFor?.(literal);
  if (cure) throw new DriftwallError(`${name} is never "${literal}". ${cure.replace('LIST', () => list)}`);
}

export function elementsOf(expr: Expr | undefined): Expr[] {
  return expr?.exprKind.case === 'listExpr' ? expr.exprKind.value.elements : [];
}

/** A constant, or an empty stand-in for a list or map that is written out. */
function literalIn(expr: Expr | undefined): unknown {
  const kind = expr?.exprKind.case;
  return kind === 'listExpr' ? [] : kind === 'structExpr' ? {} : constantIn(expr);
}

function cureOfKind(operand: Operand, literal: unknown): string {
  const { sample, list } = operand;
  if (Array.isArray(sample)) return ' To look for a member, use "in".';
  if (typeof literal === 'bigint' && typeof sample === 'string') return ` Write "${literal}".`;
  if (typeof literal !== 'string' || typeof sample !== 'object' || !sample) return '';
  if (!isTag(operand)) return Object.keys(sample).length > 0 ? ` Its keys are ${Object.keys(sample).join(', ')}.` : '';
  const { scope, tag } = tagIn(literal);
  return ` Write ${list}.exists(t, ${scope ? `t.scope == "${scope}" && ` : ''}t.tag == "${tag}").`;
}
