import type { Assessment, Drift } from '../drift/types.ts';
import type { LiveObject } from '../estate/form.ts';
import { nounOf } from '../estate/object-type.ts';
import { codeParagraph, type ImportBlock, importLines, planCommand, shellWord } from '../findings/quote.ts';
import type { Flow } from '../findings/schema.ts';
import type { Importer } from './imports.ts';

const UNDO_OPENS_TRAFFIC =
  "Careful: undoing this would open traffic that is now blocked. Find out first whether it is someone's incident response.";

const MOST_BLOCKS = 3;

export function fixFor(drift: Drift, assessment: Assessment, flows: readonly Flow[], importer?: Importer): string {
  const warning = flows.some(({ effect }) => effect === 'closed') ? [UNDO_OPENS_TRAFFIC] : [];
  return [...warning, ...advice(drift, assessment, importer)].join('\n\n');
}

function advice(
  { kind, type, live, instance, cause }: Drift,
  { fix, replace, standsFor = [] }: Assessment,
  importer?: Importer,
): string[] {
  if (!instance) {
    if (fix) return [fix, ...importParagraphs(standsFor, importer)];
    const blocks = live ? importParagraphs([live], importer) : [];
    const keep = blocks.length > 0 ? 'import it into Terraform:' : 'declare it in Terraform or waive this finding.';
    return [`Delete this ${nounOf(type)} if nobody needs it. To keep it, ${keep}`, ...blocks];
  }
  if (replace) {
    const lead =
      fix ?? 'The provider does not see this change, so applying again will not cure it. Replace the resource:';
    return [lead, planCommand(instance.address, `-replace=${shellWord(instance.address)}`)];
  }
  if (fix) return [fix];
  if (cause?.expected) {
    return [
      `Restore ${nounOf(cause.type)} ${cause.expected.name} first, then plan and apply:`,
      planCommand(instance.address),
    ];
  }
  return [
    kind === 'missing'
      ? 'If it was deleted on purpose, take it out of the configuration. To make it again, plan and apply:'
      : 'To keep the change, put it in the configuration. To undo it, plan and apply:',
    planCommand(instance.address),
  ];
}

function importParagraphs(objects: readonly LiveObject[], importer?: Importer): string[] {
  const blocks = objects.slice(0, MOST_BLOCKS).flatMap((object) => importer?.blockFor(object) ?? []);
  const more = blocks.length > 0 && objects.length > MOST_BLOCKS ? ['"--format imports" writes a block for each.'] : [];
  return [...blocks.map(importParagraph), ...more];
}

export function importParagraph(block: ImportBlock): string {
  return codeParagraph(...importLines(block));
}
