import { editorText, flowText } from '../../../findings/phrases.ts';
import type { EstateChange } from '../../../findings/schema.ts';
import { valueWords } from '../../../findings/value-words.ts';
import { changesText, sortChanges } from '../../changes.ts';
import type { RenderOptions } from '../options.ts';
import { code, fitting, inline, list, listItem } from './markup.ts';

const DETAILED_BYTES = 40_000;
const MOST_FACTS = 10;

export function renderChanges(changes: readonly EstateChange[], period: string, options: RenderOptions): string {
  const heading = `## driftwall: ${inline(changesText(changes, period))}`;
  return `${[heading, ...changeSections(changes, DETAILED_BYTES, options)].join('\n\n')}\n`;
}

/** Takes `bytes` for the worst changes, and half as much again to name the rest. */
export function changeSections(changes: readonly EstateChange[], bytes: number, { all }: RenderOptions): string[] {
  const { shown, folded } = sortChanges(changes, all);
  const detailed = fitting(shown.map(changeBlock), bytes);
  const rest = shown.slice(detailed.length).map(({ severity, title, target }) => `${severity}: ${title} on ${target}`);
  return [...detailed, ...list('More changes', rest, bytes / 4), ...list('Other changes', folded, bytes / 4)];
}

function changeBlock(change: EstateChange): string {
  const { severity, title, detail, action, object, target, address, flows, changes, changedBy } = change;
  const evidence = [
    ...flows.map((flow) => `**${flow.effect}** ${inline(flowText(flow))}`),
    ...changes.map(
      ({ attribute, expected, actual }) =>
        `${code(attribute)}: from ${code(valueWords(expected))} to ${code(valueWords(actual))}`,
    ),
  ];
  const facts = [
    ...evidence.slice(0, MOST_FACTS),
    ...(evidence.length > MOST_FACTS ? [`and ${evidence.length - MOST_FACTS} more`] : []),
    `${action} ${code(address ?? object.id)} on ${code(target)}${changedBy ? `, by ${code(editorText(changedBy))}` : ''}`,
  ];
  const items = [...(detail ? [listItem(detail)] : []), ...facts.map((fact) => `- ${fact}`)];
  return `### ${severity.toUpperCase()}: ${inline(title)}\n\n${items.join('\n')}`;
}
