import type { Check } from '../contract/check.ts';

/** Policy findings that the comparison with state makes, since each has an undo. They have no check to run. */
export const DRIFT_CHECKS: readonly (Pick<Check, 'id' | 'summary'> & { platform: string })[] = [
  {
    id: 'stray-tag',
    platform: 'NSX-T',
    summary: 'A VM has joined a managed group through a tag that no state gave it.',
  },
];
