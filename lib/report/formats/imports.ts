import { groupBy } from '../../collections.ts';
import { importLines } from '../../findings/quote.ts';
import type { Import, Report } from '../../findings/schema.ts';
import { HIDDEN } from '../../judge/secrets.ts';
import { compareText, plural, printable } from '../../text.ts';

const HEADER = [
  'Written by driftwall. In the root module that is to own these objects, run:',
  '  terraform plan -generate-config-out=generated.tf',
];

/** A Terraform file of `import` blocks for the report's unmanaged objects. */
export function renderImports({ imports = [], problems }: Report): string {
  const warning = [
    'This run is incomplete, so objects may be absent:',
    ...problems.map(({ message }) => `  ${message}`),
  ];
  const targets = [...groupBy(imports, ({ target }) => target)].flatMap(([target, own]) => [
    comments(`${plural(own.length, 'object')} of the target ${target}`),
    ...own.toSorted((a, b) => compareText(a.to, b.to)).map(blockOf),
  ]);
  const paragraphs = [
    comments(...HEADER),
    ...(problems.length > 0 ? [comments(...warning)] : []),
    ...(targets.length > 0 ? targets : [comments('There is nothing to import.')]),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

function blockOf(block: Import): string {
  const lines = importLines(block);
  if (!lines.some((line) => line.includes(HIDDEN))) return [comments(block.name), ...lines].join('\n');
  return comments(`${block.name}: put the sensitive value back by hand to import it.`, ...lines);
}

/** A line break in a name must not end its comment. */
function comments(...lines: string[]): string {
  return lines.map((line) => `# ${printable(line)}`.trimEnd()).join('\n');
}
