import { parse } from '@bufbuild/cel';
import { DriftwallError } from '../../errors.ts';

export const MOST_CHARACTERS = 4000;
export const MOST_NESTED_LOOPS = 4;

export type Expr = NonNullable<ReturnType<typeof parse>['expr']>;

/** An expression that has been parsed. */
export interface Syntax {
  source: string;
  root: Expr;
  /** Where a node starts in the source. */
  offsetOf(id: bigint): number | undefined;
}

const HINTS: readonly [RegExp, string][] = [
  [/^=/, 'Compare with ==.'],
  [/^(?:and|or|not)\b/i, 'Write &&, || and ! for and, or and not.'],
  [/^namespace\b/, 'CEL keeps that word for itself: write object.'],
];

export function parseExpression(source: string): Syntax {
  if (source.length > MOST_CHARACTERS) {
    throw new DriftwallError(`it is longer than the limit of ${MOST_CHARACTERS} characters. Split the check.`);
  }
  try {
    const { expr, sourceInfo } = parse(source);
    return { source, root: expr as Expr, offsetOf: (id) => sourceInfo?.positions[`${id}`] };
  } catch (error) {
    if (error instanceof RangeError) throw new DriftwallError('its brackets are nested too deeply. Split the check.');
    const offset = (error as { location?: { start: { offset: number } } }).location?.start.offset ?? 0;
    const rest = source.slice(offset);
    const hint = rest.startsWith('==') ? undefined : HINTS.find(([pattern]) => pattern.test(rest))?.[1];
    throw new DriftwallError(
      `syntax error at character ${offset + 1}, ${rest ? `near ${JSON.stringify(rest.slice(0, 20))}` : 'where it ends too soon'}. ${hint ?? 'Check its brackets, quotes and operators.'}`,
    );
  }
}

export function childrenOf({ exprKind: node }: Expr): Expr[] {
  const children: (Expr | undefined)[] = [];
  if (node.case === 'selectExpr') children.push(node.value.operand);
  if (node.case === 'callExpr') children.push(node.value.target, ...node.value.args);
  if (node.case === 'listExpr') children.push(...node.value.elements);
  if (node.case === 'comprehensionExpr') children.push(node.value.iterRange, node.value.loopStep);
  for (const { keyKind, value } of node.case === 'structExpr' ? node.value.entries : []) {
    children.push(keyKind.case === 'mapKey' ? keyKind.value : undefined, value);
  }
  return children.filter((child) => child !== undefined);
}

export function nameIn(expr: Expr | undefined): string | undefined {
  return expr?.exprKind.case === 'identExpr' ? expr.exprKind.value.name : undefined;
}

/** The value of a constant other than `null`. */
export function constantIn(expr: Expr | undefined): unknown {
  const constant = expr?.exprKind.case === 'constExpr' ? expr.exprKind.value.constantKind : undefined;
  return constant?.case === 'nullValue' ? undefined : constant?.value;
}

/** The two sides of `holder.key`, `holder[key]` or `has(holder.key)`. */
export function selectionIn(expr: Expr | undefined): { holder?: Expr; key?: unknown; isTest?: boolean } {
  const node = expr?.exprKind;
  if (node?.case === 'selectExpr')
    return { holder: node.value.operand, key: node.value.field, isTest: node.value.testOnly };
  const isIndex = node?.case === 'callExpr' && node.value.function === '_[_]';
  return isIndex ? { holder: node.value.args[0], key: constantIn(node.value.args[1]) } : {};
}
