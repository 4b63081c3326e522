import { PLATFORM_KINDS } from '../../lib/platforms/kinds.ts';
import type { GeneratedFile } from './markdown.ts';
import { platformPage } from './platform-types.ts';

/** Every file that is made from the code, as it should be now. */
export function generatedFiles(): Promise<GeneratedFile[]> {
  return Promise.all([...PLATFORM_KINDS.map(platformPage)]);
}
