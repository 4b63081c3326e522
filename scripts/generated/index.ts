import { PLATFORM_KINDS } from '../../lib/config/kinds.ts';
import { checksReference, policyGuide } from './checks-reference.ts';
import { lintSettings } from './layers.ts';
import type { GeneratedFile } from './markdown.ts';
import { platformPage } from './platform-types.ts';
import { schemaFiles } from './schemas.ts';

/** Every file that is made from the code, as it should be now. */
export function generatedFiles(): Promise<GeneratedFile[]> {
  return Promise.all([
    ...PLATFORM_KINDS.map(platformPage),
    checksReference(),
    policyGuide(),
    lintSettings(),
    ...schemaFiles(),
  ]);
}
