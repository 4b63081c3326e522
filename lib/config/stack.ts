import { z } from 'zod';

/** The keys of driftwall.yaml that only the stack reads. */
export const stackSettingsSchema = z.strictObject({});
