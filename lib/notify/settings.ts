import { z } from 'zod';

/** The `notify` key of driftwall.yaml. */
export const notifySettingsSchema = z.strictObject({});
