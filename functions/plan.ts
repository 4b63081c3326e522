import { handlerOf } from '../lib/lambda/handler.ts';
import { plan, planEventSchema } from '../lib/lambda/plan.ts';

export const handler = handlerOf(planEventSchema, plan);
