import { gate } from '../lib/lambda/gate.ts';
import { handlerOf } from '../lib/lambda/handler.ts';
import { callSchema } from '../lib/lambda/protocol.ts';

export const handler = handlerOf(callSchema, gate);
