import { editorText } from '../../../findings/phrases.ts';
import type { EstateChange } from '../../../findings/schema.ts';
import { valueWords } from '../../../findings/value-words.ts';
import { printable } from '../../../text.ts';
import { changesText, sortChanges } from '../../changes.ts';
import type { RenderOptions } from '../options.ts';
import { flowRows } from './findings.ts';
import { layoutFor, type Row } from './layout.ts';

export function renderChanges(changes: readonly EstateChange[], period: string, options: RenderOptions): string {
  const heading = layoutFor(options).paint('bold', printable(changesText(changes, period)));
  return `${[heading, ...changeSections(changes, options)].join('\n\n')}\n`;
}

export function changeSections(changes: readonly EstateChange[], options: RenderOptions): string[] {
  const { block, list } = layoutFor(options);
  const { shown, folded } = sortChanges(changes, options.all);
  return [
    ...shown.map((change) => block(change, changeRows(change))),
    ...list('Other changes, which --all shows in full', folded),
  ];
}

function changeRows({ action, object, target, state, address, flows, changes, changedBy }: EstateChange): Row[] {
  return [
    ...flowRows(flows),
    ...changes.flatMap(({ attribute, expected, actual }): Row[] => [
      ['attribute', attribute],
      ['before', valueWords(expected)],
      ['after', valueWords(actual)],
    ]),
    [action, `${object.type} ${object.id}`],
    ['target', target],
    ['state', state],
    ['address', address],
    ['by', changedBy && editorText(changedBy)],
  ];
}
