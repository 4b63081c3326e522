import { flag } from '../../../estate/codecs.ts';
import type { FieldTable } from '../../../estate/object-type.ts';

/** The three layer 2 protections of every switch and port group, standard or distributed. */
export const SECURITY_SETTINGS = [
  { attribute: 'allow_promiscuous', property: 'allowPromiscuous', effective: 'effective_promiscuous' },
  { attribute: 'allow_forged_transmits', property: 'forgedTransmits', effective: 'effective_forged_transmits' },
  { attribute: 'allow_mac_changes', property: 'macChanges', effective: 'effective_mac_changes' },
] as const;

/** What is allowed once inheritance is worked out. Checks judge these. */
export const effectiveFields = {
  effective_promiscuous: { as: flag, compare: 'never' },
  effective_forged_transmits: { as: flag, compare: 'never' },
  effective_mac_changes: { as: flag, compare: 'never' },
} as const satisfies FieldTable;
