import { handlerOf } from '../lib/lambda/handler.ts';
import { report, reportEventSchema } from '../lib/lambda/report.ts';

export const handler = handlerOf(reportEventSchema, report);
