import * as z from 'zod';
import { DriftwallError, describeError } from '../errors.ts';
import { type Deployment, openDeployment } from './deployment.ts';
import { log } from './telemetry.ts';

export interface LambdaContext {
  getRemainingTimeInMillis(): number;
}

export type Handler<Answer> = (event: unknown, context: LambdaContext) => Promise<Answer>;

/** Lambda logs and returns whatever a handler throws, so only errors that hold no secret may leave it. */
export function handlerOf<Event extends object, Answer>(
  eventSchema: z.ZodType<Event>,
  work: (deployment: Deployment, event: Event, context: LambdaContext) => Promise<Answer>,
): Handler<Answer> {
  let deployment: Deployment | undefined;
  return async (input, context) => {
    const { data: event, error: fault } = eventSchema.safeParse(input);
    try {
      if (fault) throw new DriftwallError(`The function cannot take this event:\n${z.prettifyError(fault)}`);
      deployment ??= await openDeployment(process.env);
      return await work(deployment, event, context);
    } catch (error) {
      const runId = event && 'id' in event ? String(event.id) : undefined;
      log('ERROR', 'Step failed', { runId, error: describeError(error) });
      throw new DriftwallError(describeError(error));
    }
  };
}
