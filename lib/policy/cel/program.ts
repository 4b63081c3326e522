import { type CelError, isCelError, plan } from '@bufbuild/cel';
import { DriftwallError } from '../../errors.ts';
import type { View } from '../views/view.ts';
import { environment, SPEND } from './environment.ts';
import { Evaluation, OverBudget } from './evaluation.ts';
import { childrenOf, type Expr, nameIn, type Syntax } from './syntax.ts';

/** Says whether an expression holds. It throws when the result is an error, or not a boolean. */
export type Program = (evaluation: Evaluation, view: View) => boolean;

function spendOn(expr: Expr): void {
  const value = { $typeName: 'cel.expr.Expr.Call' as const, function: SPEND, args: [{ ...expr }] };
  expr.exprKind = { case: 'callExpr', value };
}

/** Only a loop repeats work, and only a loop or `+` makes a value grow. Each is charged by its size. */
function metered(expr: Expr): Expr {
  for (const child of childrenOf(expr)) metered(child);
  const { exprKind: node } = expr;
  if (node.case === 'comprehensionExpr' && node.value.iterRange) spendOn(node.value.iterRange);
  const isSum = node.case === 'callExpr' && node.value.function === '_+_';
  if (isSum && !nameIn(node.value.args[0])?.startsWith('@')) spendOn(expr);
  return expr;
}

/** CEL's own messages can quote values, so only what names types, or repeats the expression, is passed on. */
function explain({ message, exprId }: CelError, { source, offsetOf }: Syntax): string {
  const offset = exprId === undefined ? undefined : offsetOf(exprId);
  const place = offset === undefined ? '' : ` at character ${offset + 1}`;
  const [, operator, types] = /^found no matching overload for '([^']*)' applied to '([^']*)'$/.exec(message) ?? [];
  if (operator) return `${operator.replace(/^[_@]|_$/g, '')} cannot be applied to ${types}${place}.`;
  const [, key] = /^field not found: (.*)$/s.exec(message) ?? [];
  if (key === undefined) return `a value is not of a type or range that it can take${place}.`;
  const isWritten = [`.${key}`, `"${key}"`, `'${key}'`].some((spelling) => source.includes(spelling));
  return `${isWritten ? `there is no ${key}` : 'a key is absent'}${place}. Test for it first, with has() or "in".`;
}

export function programOf(syntax: Syntax): Program {
  const run = plan(environment, metered(structuredClone(syntax.root)));
  return (evaluation, { variables }) => {
    Evaluation.current = evaluation;
    const result = run(Object.fromEntries(variables.map((name) => [name, evaluation.fields])));
    if (evaluation.failure instanceof OverBudget) throw evaluation.failure;
    if (typeof result === 'boolean') return result;
    if (!isCelError(result)) throw new DriftwallError('its result is not true or false.');
    throw evaluation.failure ?? new DriftwallError(explain(result, syntax));
  };
}
