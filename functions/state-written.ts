import { noteStateWrite, stateWrittenSchema } from '../lib/lambda/bursts.ts';
import { handlerOf } from '../lib/lambda/handler.ts';

export const handler = handlerOf(stateWrittenSchema, noteStateWrite);
