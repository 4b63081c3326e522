import { editorText } from '../../../findings/phrases.ts';
import type { EstateChange } from '../../../findings/schema.ts';
import { capitalize } from '../../../text.ts';
import { changesText, sortChanges } from '../../changes.ts';
import type { RenderOptions } from '../options.ts';
import { factList } from './findings.ts';
import { code, fitting, inline, list } from './markup.ts';

const DETAILED_BYTES = 36_000;

export function renderChanges(changes: readonly EstateChange[], period: string, options: RenderOptions): string {
  const heading = `## driftwall: ${inline(changesText(changes, period))}`;
  return `${[heading, ...changeSections(changes, DETAILED_BYTES, options)].join('\n\n')}\n`;
}

/** Takes `bytes` for the worst changes, and half as much again to name the rest. */
export function changeSections(changes: readonly EstateChange[], bytes: number, { all }: RenderOptions): string[] {
  const { shown, folded } = sortChanges(changes, all);
  const detailed = fitting(shown, changeBlock, bytes);
  const rest = shown.slice(detailed.length).map(({ severity, title, target }) => `${severity}: ${title} on ${target}`);
  return [...detailed, ...list('More changes', rest, bytes / 4), ...list('Other changes', folded, bytes / 4)];
}

function changeBlock(change: EstateChange): string {
  const { severity, title, action, object, target, address, changedBy } = change;
  const facts = factList(change, (before, after) => `from ${before} to ${after}`, {
    [capitalize(action)]: `${code(address ?? object.id)} on ${code(target)}`,
    By: changedBy && code(editorText(changedBy)),
  });
  return `#### ${severity.toUpperCase()}: ${inline(title)}\n\n${facts}`;
}
