import type { Platform } from '../contract/platform.ts';
import type { Assessment, Drift } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import type { LiveObject } from '../estate/form.ts';
import { nounOf } from '../estate/object-type.ts';
import { codeParagraph, hclString, planCommand, shellWord } from '../findings/quote.ts';
import type { Flow } from '../findings/schema.ts';

const UNDO_OPENS_TRAFFIC =
  "Careful: undoing this would open traffic that is now blocked. Find out first whether it is someone's incident response.";

const MOST_BLOCKS = 3;

export interface FixContext {
  platform: Platform;
  estate: Estate;
}

export function fixFor(drift: Drift, assessment: Assessment, flows: readonly Flow[], context: FixContext): string {
  const warning = flows.some(({ effect }) => effect === 'closed') ? [UNDO_OPENS_TRAFFIC] : [];
  return [...warning, ...advice(drift, assessment, context)].join('\n\n');
}

function advice(
  { kind, type, live, instance, cause }: Drift,
  { fix, replace, standsFor = [] }: Assessment,
  context: FixContext,
): string[] {
  if (!instance) {
    if (fix) return [fix, ...standsFor.slice(0, MOST_BLOCKS).flatMap((each) => importBlock(each, context) ?? [])];
    const block = live && importBlock(live, context);
    const keep = block ? 'import it into Terraform:' : 'declare it in Terraform or waive this finding.';
    return [`Delete this ${nounOf(type)} if nobody needs it. To keep it, ${keep}`, ...(block ? [block] : [])];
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

function importBlock(live: LiveObject, { platform, estate }: FixContext): string | undefined {
  for (const type of platform.resourceTypes) {
    const id = type.object.name === live.type ? type.importId?.(live, estate) : undefined;
    if (id === undefined) continue;
    const label = live.name
      .toLowerCase()
      .replace(/[^a-z\d]+/g, '_')
      .replace(/^(?=\d|$)/, '_');
    return importAs(`${type.names[0]}.${label}`, id);
  }
  return undefined;
}

export function importAs(address: string, id: string): string {
  return codeParagraph('import {', `  to = ${address}`, `  id = ${hclString(id)}`, '}');
}
