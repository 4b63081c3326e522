import { handlerOf } from '../lib/lambda/handler.ts';
import { scan, scanEventSchema } from '../lib/lambda/scan.ts';

export const handler = handlerOf(scanEventSchema, scan);
